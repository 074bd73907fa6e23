"""The board in Renode: `install` fetches it, and `board` runs a UF2 file in it."""
