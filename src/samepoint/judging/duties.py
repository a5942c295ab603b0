"""What a model is asked for, with the words for it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Duty:
    name: str  # also the setting that chooses its model
    done: str
    subject: str
    answer: str
    without_a_key: str

    def __str__(self) -> str:
        return self.name


JUDGE = Duty("judge", "judged", "pair", "verdict", "use judge=local/minilm, which needs none")
RATER = Duty("rater", "rated", "finding", "rating", "give rater=none")
