"""Thresholds, set on held-back speakers."""
