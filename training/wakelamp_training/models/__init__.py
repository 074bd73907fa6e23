"""The networks, their loss, their export and their files."""
