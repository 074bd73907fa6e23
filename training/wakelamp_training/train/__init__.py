"""The training loop, and the recipes for the encoder and the trigger head."""
