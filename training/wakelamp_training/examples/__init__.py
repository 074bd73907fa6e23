"""What an encoder and a trigger head learn from."""
