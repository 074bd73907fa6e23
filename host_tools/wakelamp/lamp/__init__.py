"""What a lamp is made of: its settings, its names and its model."""
