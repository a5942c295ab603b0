"""Files, records as JSON, and tables."""
