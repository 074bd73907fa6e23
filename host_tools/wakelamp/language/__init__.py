"""Phonemes, phrases, and how English text is pronounced."""
