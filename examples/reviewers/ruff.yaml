# ruff reads every file that it is given as Python, and the whole tree if it is given none. So a shell keeps the .py
# files, and adds an empty one. ruff reads whole files, not only the change, and exits 1 if it finds something.
ruff:
  command:
    - sh
    - -c
    - |
      for file; do shift; case "$file" in *.py) set -- "$@" "$file" ;; esac; done
      exec ruff check --output-format sarif --no-cache "$@" /dev/null
    - sh
    - "{changed}"
  exit_codes: [0, 1]
  version: "1" # raise it when you upgrade ruff
