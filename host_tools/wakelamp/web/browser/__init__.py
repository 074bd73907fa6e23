"""The Python that runs only in the page, under Brython: see `wakelamp.web.bundle`."""
