# Every setting, with its default. Override with `--config KEY=VALUE` or `--configfile FILE`.

# The batch directory. Required.
batch: null

# anthropic/MODEL, openai/MODEL (any compatible server), bedrock/MODEL, vertex/MODEL, local/minilm, local/words or
# recorded/NAME. Several, comma-separated, are a panel.
judge: local/minilm

# A hosted model that rates every finding, named as a judge is. `none` drops the one that a batch was rated by.
rater: null

# A model that groups all reviewers' findings on a pull request into points, named as a judge is.
points: null

# pair, or review to ask about all of a review's pairs in one call.
ask: pair

# A text file of your own criteria, added to the instructions.
rubric: null

# none, or code to show the judge the code under each thread.
context: none

# The provider's address; null or `default` is the SDK's. Keys come from the SDK's usual variables.
base_url: null

# Most tokens in one reply, thinking included. Null is 2048 for a pair, and up to 16000 for a whole review.
max_tokens: null

# The request field that carries max_tokens to an openai/ judge. Some servers know only `max_tokens`.
max_tokens_field: max_completion_tokens

# Reasoning effort, such as low; null or `default` is the model's own.
effort: null

# Seconds to wait for one reply; null is 300, and more for a reply that may be long.
timeout: null

# Ask again what gave no verdict or rating in two runs.
retry: false

# A folder that holds local/minilm's model; null downloads it into the Hugging Face cache.
model_dir: null

# Most calls in flight, over all shards.
concurrency: 32

# Judge jobs; the unit sent to a cluster.
shards: 1

# live, or batch for the provider's batches at half price.
delivery: live

# The cap for this run, in USD.
max_usd: null

# USD per million tokens read; null looks the model up in genai-prices.
price_in: null

# USD per million tokens written.
price_out: null

# Replies shared by all batches; null is the user's cache directory.
cache_dir: null

# credited; file adds every pair on one file; all adds every pair of the review.
scope: credited

# The measure that orders the ranking: f1, recall, precision or f2.
rank_by: f1

# Attributes of threads or tasks to slice recall by.
by: null

# Exit 3 if an arm is shown to be `worse` than the baseline, or may be below it by this number, such as -0.05.
gate: null

# What each arm is compared with the baseline in: measures, or ATTRIBUTE:VALUE for the recall of a slice. Null is
# rank_by, or recall under scope=credited. With no threads, or where people saw the bots, it is the audit's two
# measures.
gate_on: null

# Kinds of doubt that do not close the gate, such as repeats. They are still shown.
accept: null

# A sheet to read in place of _judged/labels.tsv, beside _judged/labels/. `none` runs without labels.
labels: null

# Where `sheet` writes; null is _judged/labels.tsv. The extension chooses the format.
sheet: null

# Pairs drawn for each (arm, model).
per_arm: 25

# Whole reviews drawn for each (arm, model), in place of pairs.
reviews: null

# The draw's seed.
seed: 0

# The arm that the others are compared with; null is guidance:none, if it is there.
baseline: null

# Other judged batches to read into the tables.
also: null

# Keep only these tasks in the tables.
tasks: null

# Leave these tasks out of the tables.
skip_tasks: null

# Keep only the pull requests of this day and later in the tables.
since: null

# Keep only the pull requests of this day and earlier.
until: null

# Keep only these arms, and the baseline, in the tables and the gate.
arms: null

# Keep only these models in the tables.
models: null

# For `replay`: the file that gives each reviewer's command.
reviewers: null

# For `replay`: how often each reviewer reviews each pull request.
reps: 1

# For `replay`: the most reviews to start.
limit: null

# Print the estimate or the summary as one line of JSON on stdout.
json: false
