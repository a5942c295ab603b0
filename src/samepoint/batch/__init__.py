"""dokimi's batch format: cells, findings, gold, matching, the lock and model names."""
