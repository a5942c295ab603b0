mine:
  command: sh {here}/review.sh
  model: small
