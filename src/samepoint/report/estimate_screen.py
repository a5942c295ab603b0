"""What -n prints."""

from samepoint.judging.duties import DUTIES
from samepoint.report.summary import CostEstimate, EstimatePart, OtherWay
from samepoint.wording import count, usd


def estimate_lines(estimate: CostEstimate, stale: dict[str, str]) -> list[str]:
    lines = [f"{estimate.stale_cells:,} of {count(estimate.cells, 'review')} stale{':' if stale else '.'}"]
    lines += [f"  {name} ({why})" for name, why in list(stale.items())[:10]]
    if len(stale) > 10:
        lines.append(f"  and {len(stale) - 10:,} more")
    parts = [part for part in estimate.parts if part.subjects] or estimate.parts[:1]
    lines += [
        f"{DUTIES[part.duty].counted(part.subjects)}; {count(part.calls, 'call')} to {part.model}. {_cost(part)}"
        for part in parts
    ]
    if len(parts) > 1:
        lines.append(f"Together: {count(estimate.calls, 'call')}. {_cost(estimate)}")
    if (other := estimate.other_way) and estimate.to_judge:
        lines.append(f"With ask={other.ask}: {count(other.calls, 'call')}. {_cost(other)}")
        if (other.estimated_usd or 0, other.calls) < (estimate.estimated_usd or 0, estimate.calls):
            lines.append(f"That is cheaper: add ask={other.ask}.")
    return lines + estimate.notes


def _cost(estimate: CostEstimate | EstimatePart | OtherWay) -> str:
    if estimate.estimated_usd is None:
        return "Its price is not known: set price_in and price_out."
    return f"Likely cost {usd(estimate.estimated_usd)}; at worst {usd(estimate.worst_case_usd)} with one call each."
