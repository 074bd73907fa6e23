"""Host tools for Wakelamp, an offline voice switch for lamps."""
