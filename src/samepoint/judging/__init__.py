"""Asking a judge: the prompt, the journals, the cache, the cap and the retries."""
