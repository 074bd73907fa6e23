"""Real speech and recordings: one recipe for each corpus."""
