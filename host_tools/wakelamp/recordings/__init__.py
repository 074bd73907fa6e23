"""Collects recordings, labels them, and keeps the data set sound."""
