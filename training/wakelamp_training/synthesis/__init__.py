"""Speech that nobody recorded: synthetic voices, and splices of real speech."""
