"""What a person sees: the screen, the tables, the report and the labelling page."""
