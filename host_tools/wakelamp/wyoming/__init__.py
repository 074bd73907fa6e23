"""A wake-word server for Home Assistant, in the Wyoming protocol."""
