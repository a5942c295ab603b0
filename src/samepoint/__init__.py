"""Judge whether an AI code reviewer's findings make the points that people made."""
