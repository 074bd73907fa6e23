"""Trains, tunes and exports Wakelamp models."""
