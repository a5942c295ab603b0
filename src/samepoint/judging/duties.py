"""What a model is asked for, with the words for it."""

from dataclasses import dataclass

from samepoint.wording import count


@dataclass(frozen=True)
class Duty:
    setting: str  # that chooses its model
    name: str
    done: str
    subject: str
    answer: str
    without_a_key: str
    purpose: str = ""  # tells its subjects from another duty's

    def __str__(self) -> str:
        return self.name

    def counted(self, number: int, adjective: str = "") -> str:
        """Such as `3 open findings to group`."""
        return f"{count(number, f'{adjective} {self.subject}'.strip())} {self.purpose}".strip()


JUDGE = Duty("judge", "judge", "judged", "pair", "verdict", "use judge=local/minilm, which needs none")
RATER = Duty("rater", "rater", "rated", "finding", "rating", "give rater=none")
GROUPER = Duty("points", "grouping model", "grouped", "finding", "grouping", "use points=local/words", "to group")
DUTIES = {duty.setting: duty for duty in (JUDGE, RATER, GROUPER)}
