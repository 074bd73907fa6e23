"""The development set, by which an encoder is chosen."""
