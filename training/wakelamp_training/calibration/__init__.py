"""Thresholds, set on held-out speakers."""
