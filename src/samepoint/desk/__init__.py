"""A person at work: the draw, the sheets and the served page."""
