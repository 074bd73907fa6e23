"""Audio as training keeps it: mel power, dry and in rooms."""
