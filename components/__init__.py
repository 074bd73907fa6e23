"""External components for ESPHome, which looks for them in this folder."""
