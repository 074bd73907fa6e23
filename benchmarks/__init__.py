"""Measurements that are too long for tests. README.md says how to run them."""
