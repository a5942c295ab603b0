mine:
  command: python3 {here}/review.py {here}/terse.json {changed}
