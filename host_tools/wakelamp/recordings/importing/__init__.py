"""`wakelamp data import`: plans what is known of each file, and then stores it."""
