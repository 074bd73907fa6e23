"""The chip's engine on the host: its binding, its front end, and the reader of its networks."""
