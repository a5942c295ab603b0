"""People's ratings of findings. A model's are kept apart, and enter no figure."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from samepoint.batch.layout import RATINGS_FOLDER
from samepoint.batch.scan import Batch
from samepoint.doubts import Doubt
from samepoint.labelling.answer_files import Form
from samepoint.labelling.answers import Answers, Decided, Role
from samepoint.labelling.cautions import cautions, refuse_crossed_rows
from samepoint.labelling.store import Store
from samepoint.records import parse_rating

ENOUGH_RATINGS = 20
ASKED_BY_DEFAULT = 30

RATING_FORM = Form("rating", parse_rating)


@dataclass(frozen=True)
class Ratings:
    votes: dict[str, dict[str, str]] = field(default_factory=dict)  # by finding id, and then by person
    by_model: int = 0
    files: Sequence[Path] = ()
    doubts: Sequence[Doubt] = ()
    notes: dict[str, dict[str, str]] = field(default_factory=dict)  # as the votes are


def rating_store(root: Path) -> Store:
    return Store(root / RATINGS_FOLDER, RATING_FORM)


def finding_texts(batch: Batch, ids: Iterable[str]) -> dict[str, str]:
    wanted = set(ids)
    return {name: finding.text for own in batch.identified.values() for name, finding in own if name in wanted}


def read_ratings(paths: Sequence[Path], batch: Batch) -> Ratings:
    answers = rating_store(batch.root).read(paths)
    refuse_crossed_rows(answers.standing, finding_texts, batch)
    votes: dict[str, dict[str, str]] = defaultdict(dict)
    for person, own in answers.people.items():
        for finding, rating in own.items():
            votes[finding][person] = rating
    by_model = sum(answer.voice.by_model for answer in answers.standing)
    return Ratings(dict(votes), by_model, paths, cautions(answers, Decided()), _notes(answers))


def _notes(answers: Answers) -> dict[str, dict[str, str]]:
    notes: dict[str, dict[str, str]] = defaultdict(dict)
    for voice in (voice for voice in answers.rows if voice.role is Role.VOTE and not voice.by_model):
        for finding, answer in answers.of(voice).items():
            if answer.note:
                notes[finding][voice.name] = answer.note
    return dict(notes)
