"""The commands that build firmware, and run it on a board or in the emulator."""
