"""A reviewer to start from: it gives a prompt and the diff to a model, in one call, and prints the findings."""

import argparse
import json
import sys
from pathlib import Path

import anthropic
from genai_prices import Usage, calc_price


def cost_usd(reply: anthropic.types.Message) -> float | None:
    usage = Usage(input_tokens=reply.usage.input_tokens, output_tokens=reply.usage.output_tokens)
    try:
        return float(calc_price(usage, reply.model, provider_id="anthropic").total_price)
    except LookupError:
        return None  # a price that is not known is not 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", required=True)
    for name in ("--prompt", "--diff", "--schema"):
        parser.add_argument(name, type=Path, required=True)
    args = parser.parse_args()
    reply = anthropic.Anthropic().messages.create(
        model=args.model,
        max_tokens=8000,
        system=args.prompt.read_text(encoding="utf-8"),
        messages=[{"role": "user", "content": args.diff.read_text(encoding="utf-8", errors="replace")}],
        output_config={"format": {"type": "json_schema", "schema": json.loads(args.schema.read_text())}},
    )
    if reply.stop_reason != "end_turn":  # a review that was cut short must fail, and not count as a short one
        sys.exit(f"The model stopped with {reply.stop_reason}.")
    answer = json.loads("".join(block.text for block in reply.content if block.type == "text"))
    print(json.dumps({"findings": answer["findings"], "cost_usd": cost_usd(reply)}))


if __name__ == "__main__":
    main()
