"""`wakelamp record`: prompts a speaker, and stores each take."""
