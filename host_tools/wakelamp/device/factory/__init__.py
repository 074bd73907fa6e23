"""The test of each unit at the end of a production line."""
