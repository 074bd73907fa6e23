"""Plots, and the lamp and its meters in a terminal."""
