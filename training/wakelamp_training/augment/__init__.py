"""Scenes of speech in a home, made on mel power: the speaker, the noise and the microphone."""
