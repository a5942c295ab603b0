"""The adapter: all that knows Snakemake, its internals, exit codes and the terminal."""
