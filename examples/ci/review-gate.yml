# Fails a pull request whose review bot is shown to be worse than the last release. Copy it to .github/workflows/.
name: review-gate

on:
  pull_request:
  # A pull request can read the default branch's caches, and no other pull request's. So this run pays for the baseline.
  push:
    branches: [main]

permissions:
  contents: read

env:
  SAMEPOINT: ./vendor/samepoint # a folder, a wheel or a git URL
  PEOPLE: evals/people.csv
  RELEASED: evals/released.csv # the exports of the two releases, which an earlier step of yours can make
  CANDIDATE: evals/candidate.csv
  JUDGE: anthropic/claude-haiku-5-5
  MAX_USD: "2"

jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - id: install
        run: pip install "$SAMEPOINT"

      - uses: actions/cache/restore@v5
        with:
          path: verdict-cache
          key: verdicts-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: verdicts-

      - name: Import both releases
        run: |
          mkdir -p exports
          cp "$RELEASED" exports/released.csv
          cp "$CANDIDATE" exports/candidate.csv
          samepoint import table --threads "$PEOPLE" --findings exports/*.csv --split --out releases

      - name: Judge, and gate
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
        run: |
          samepoint -j4 --config batch=releases judge="$JUDGE" scope=all ask=review \
            baseline=released gate=worse max_usd="$MAX_USD" cache_dir=verdict-cache

      # Also after a failure, since those replies were paid for too.
      - uses: actions/cache/save@v5
        if: always()
        with:
          path: verdict-cache
          key: verdicts-${{ github.run_id }}-${{ github.run_attempt }}

      - name: Write the job's summary
        if: always()
        run: cat releases/_judged/summary.md >> "$GITHUB_STEP_SUMMARY" || true

      - uses: actions/upload-artifact@v6
        if: always()
        with:
          name: report
          path: releases/_judged/report.html
