"""The firmware's speed and endurance."""
