"""What the verifier learns from: audio, a text that is or is not said in it, and the candidates."""
