"""`wakelamp monitor`: `link` follows a lamp's port, and the rest shows, saves and sums it up."""
