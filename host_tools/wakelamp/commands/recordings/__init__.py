"""The commands that collect and label recordings."""
