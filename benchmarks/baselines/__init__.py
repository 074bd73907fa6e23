"""Simpler models, to show what each idea in the shipped one is worth."""
