"""Estimates from whole reviews: the labelled sample, the ranking and slices."""
