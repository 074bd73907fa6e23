"""Changes of speaker, noise and microphone, made on mel power."""
