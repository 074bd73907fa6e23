"""Misses and false alarms, and the rules that count them."""
