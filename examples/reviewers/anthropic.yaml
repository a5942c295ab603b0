# Run it with the Python that samepoint is installed in, which has the packages that review.py imports.
mine:
  command: python3 {here}/review.py --model claude-sonnet-5-5 --prompt {here}/prompt.md --diff {diff} --schema {schema}
  model: claude-sonnet-5-5
  env: [ANTHROPIC_API_KEY]
