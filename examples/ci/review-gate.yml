# Fails a pull request whose review bot is shown to be worse than main's. Copy it to .github/workflows/.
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
  COMMENTS: evals/comments.tsv # a copy of _eval/comments.tsv, from `samepoint import history`
  REVIEWERS: evals/reviewers.yaml # its `files` must cover all the reviewer's code, or a change to that goes untested
  REVIEWER: mine
  MOST_REVIEWS: "200"
  JUDGE: anthropic/claude-haiku-5-5
  MAX_USD: "2"

jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          path: candidate
          fetch-depth: 0
      - uses: actions/checkout@v6
        with:
          path: released
          ref: ${{ github.event.pull_request.base.sha || github.sha }}
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - id: install
        working-directory: candidate
        run: pip install "$SAMEPOINT"

      # The batch holds every finished review and verdict, so only what is new is paid for.
      - uses: actions/cache/restore@v5
        with:
          path: bench
          key: bench-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: bench-

      # The comments are main's, so that a pull request cannot choose its own test.
      - name: Build the benchmark
        run: |
          rm -f bench/_judged/summary.md bench/_judged/report.html # an earlier run's must not be posted as this one's
          samepoint import history --threads "released/$COMMENTS" --clone candidate --out bench

      - name: Replay both releases, judge, and gate
        shell: bash
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
        run: |
          replay() {
            samepoint replay -j8 --config batch=bench reviewers="$1/$REVIEWERS" limit="$MOST_REVIEWS" json=true |
              python3 -c 'import json, os; print(json.loads(input())["releases"][os.environ["REVIEWER"]])'
          }
          released=$(replay released)
          candidate=$(replay candidate)
          gate=(baseline="$released" gate=worse)
          if [ "$released" = "$candidate" ]; then
            echo "The reviewer is unchanged, so there is nothing to compare." | tee -a "$GITHUB_STEP_SUMMARY"
            gate=()
          fi
          samepoint -j4 --config batch=bench judge="$JUDGE" scope=all ask=review max_usd="$MAX_USD" \
            arms="$candidate" "${gate[@]}"

      # Also after a failure, since those reviews and replies were paid for too.
      - uses: actions/cache/save@v5
        if: always()
        with:
          path: bench
          key: bench-${{ github.run_id }}-${{ github.run_attempt }}

      - name: Write the job's summary
        if: always()
        run: cat bench/_judged/summary.md >> "$GITHUB_STEP_SUMMARY" || true

      - uses: actions/upload-artifact@v6
        if: always()
        with:
          name: report
          path: bench/_judged/report.html
