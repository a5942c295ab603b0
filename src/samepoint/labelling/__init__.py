"""A person's labels: the draw, the sheet, and reading it back."""
