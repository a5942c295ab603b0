"""An invented reviewer that needs no key: `review.py RULES FILE...` comments on each line that matches a rule."""

import json
import re
import sys
from pathlib import Path

rules = json.loads(Path(sys.argv[1]).read_text())
findings = [
    {"file": name, "line": number, "message": message}
    for name in sys.argv[2:]
    for number, line in enumerate(Path(name).read_text().splitlines(), 1)
    for pattern, message in rules.items()
    if re.search(pattern, line)
]
print(json.dumps({"findings": findings, "cost_usd": 0}))
