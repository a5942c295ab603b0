"""Pure, seeded functions on arrays. docs/methods/ gives the formulas."""
