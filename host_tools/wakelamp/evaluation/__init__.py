"""Judges a model on labelled audio, and helps to find out why it errs."""
