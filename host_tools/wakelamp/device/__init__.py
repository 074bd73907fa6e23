"""A board that is plugged in: its port, its bootloader, and its log."""
