"""Pure, seeded functions on arrays. docs/statistics.md gives the formulas."""
