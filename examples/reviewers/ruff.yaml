# ruff reads whole files, and not only the change. Its exit code 1 means that it found something.
ruff:
  command: ruff check --output-format sarif --no-cache --force-exclude --config "include=['*.py']" {changed}
  exit_codes: [0, 1]
  version: "1" # raise it when you upgrade ruff
