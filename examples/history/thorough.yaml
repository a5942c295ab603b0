mine:
  command: python3 {here}/review.py {here}/thorough.json {changed}
