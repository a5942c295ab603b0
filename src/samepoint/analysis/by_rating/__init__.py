"""Estimates from the ratings of findings: the audit."""
