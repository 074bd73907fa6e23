"""Error analysis: which errors a model makes, and why."""
