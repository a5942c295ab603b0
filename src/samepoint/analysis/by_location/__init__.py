"""Estimates from the pairs that their location credits: calibration, comparison and chance credit."""
