"""Small pieces of the sentences that a person reads, and safe ways to print them."""

import contextlib
import difflib
import math
import os
import shutil
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

PROGRAM_VARIABLE = "SAMEPOINT_PROGRAM"
_NOISE = 1e-9  # of floating point


def program_name() -> str:
    """How to start this program again from the same shell."""
    started = Path(sys.argv[0])
    if started.name not in ("snakemake", "samepoint"):
        return os.environ.get(PROGRAM_VARIABLE, "snakemake")
    return started.name if shutil.which(started.name) == str(started) else str(started)


def beside(program: str, name: str) -> str:
    """Another command of the same installation."""
    return str(Path(program).with_name(name))


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def some(names: Sequence[object], most: int = 3) -> str:
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(map(str, names[:most])) + rest


def listed(names: Sequence[str], conjunction: str, most: int) -> str:
    shown = [*names[: most - 1], f"{len(names) - most + 1} others"] if len(names) > most else names
    return f"{', '.join(shown[:-1])} {conjunction} {shown[-1]}" if len(shown) > 1 else shown[0]


def shortened(name: str, most: int) -> str:
    """Names often differ only at their ends, so the middle goes."""
    return name if len(name) <= most else f"{name[: (most - 1) // 2]}…{name[-(most // 2) :]}"


def text_width(text: str, font_size: float) -> float:
    """A guess on the wide side, for laying out a plot."""
    return font_size * sum(map(_width_in_ems, text))


def _width_in_ems(char: str) -> float:
    if ord(char) > 0x2000 or char in "mwMW@":
        return 1.0
    return 0.72 if char.isupper() else 0.64


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """Empty unless one of them is near."""
    spellings = {name.lower(): name for name in known}
    nearest = difflib.get_close_matches(word.lower(), spellings, n=1, cutoff=0.65)
    return f"Did you mean {spellings[nearest[0]]}?" if nearest else ""


def way_to_name(word: str, known: Sequence[str]) -> str:
    """The way out of an unknown name."""
    choices = f"Give one of: {some(known, 20)}." if known else "Leave it out."
    return f"{did_you_mean(word, known)} {choices}".strip()


def figure(value: float | None, signed: bool = False) -> str:
    if value is None:
        return "unknown"
    if signed and _NOISE < abs(value) < 0.0005:  # an end of -0.0002 must not read as +0.000
        return f"{value:+.{-math.floor(math.log10(abs(value)))}f}"
    return f"{round(value, 3) + 0.0:{'+' if signed else ''}.3f}"  # adding 0.0 turns -0.0 into 0.0


def with_interval(value: float | None, lo: float | None, hi: float | None, signed: bool = False) -> str:
    if value is None:
        return "unknown"
    span = "no interval" if lo is None or lo == hi else f"{figure(lo, signed)} to {figure(hi, signed)}"
    return f"{figure(value, signed)} ({span})"


def percent(value: float | None, lo: float | None = None, hi: float | None = None) -> str:
    """With its interval, whose ends are rounded outwards."""
    if value is None:
        return "unknown"
    if lo is None or hi is None:
        return f"{value:.0%} (no interval)"
    return f"{value:.0%} ({math.floor(100 * lo + _NOISE)}% to {math.ceil(100 * hi - _NOISE)}%)"


def usd(amount: float | None) -> str:
    if amount is None:
        return "an unknown amount"
    return f"${amount:,.2f}" if amount >= 1 or amount == 0 else f"${amount:.{4 if amount >= 0.001 else 6}f}"


def printable(text: str) -> str:
    """One line that cannot steer a terminal."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def show(lines: Sequence[str]) -> None:
    text = "\n".join(map(printable, lines))
    with contextlib.suppress(BrokenPipeError):  # as after `| head`; the results are on disk
        print(text.encode(sys.stdout.encoding, "backslashreplace").decode(sys.stdout.encoding), flush=True)


def complain(message: str) -> None:
    print(f"samepoint: {printable(message)}", file=sys.stderr, flush=True)
