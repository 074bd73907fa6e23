"""What the trigger head learns from."""
