"""The test audio, and how it is made and mixed."""
