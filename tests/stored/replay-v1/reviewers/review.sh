cat <<'END'
{"findings": [{"file": "cart.py", "line": 20, "message": "[same 1] The total drifts."}], "cost_usd": 0.25}
END
