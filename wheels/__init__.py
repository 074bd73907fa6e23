"""Builds the wheels for every system on one Linux machine: `make wheels`."""
