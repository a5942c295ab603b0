# NOT RUN: these two entries follow the agents' documentation, and neither program was tried. Start with limit=2.
# Both take the prompt as text, so a shell reads the files. Its line is fixed, and the paths reach it as arguments.
claude-code:
  # Without --bare, the hooks of the pull request's own checkout would run.
  command:
    - sh
    - -c
    - >-
      claude --bare -p "$(cat "$1") The change is the commit HEAD." --model claude-sonnet-5-5
      --output-format json --json-schema "$(cat "$2")" --max-budget-usd 1 --allowedTools Read Grep "Bash(git show:*)"
    - sh
    - "{here}/prompt.md"
    - "{schema}"
  model: claude-sonnet-5-5
  env: [ANTHROPIC_API_KEY]

codex:
  command:
    - sh
    - -c
    - >-
      codex exec --sandbox read-only --ephemeral --output-schema "$2" -o "$3" "$(cat "$1") The change is the commit HEAD."
    - sh
    - "{here}/prompt.md"
    - "{schema}"
    - "{out}"
  env: [CODEX_API_KEY]
