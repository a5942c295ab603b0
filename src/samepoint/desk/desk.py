"""People at work on a batch: whose answers these are, and keeping them. It knows neither HTTP nor what is asked."""

import tempfile
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Protocol

from samepoint.batch.scan import Batch
from samepoint.desk.standing import AnswersStanding
from samepoint.desk.watch import Watch
from samepoint.errors import Refusal
from samepoint.labelling.answer_files import as_noted, read_file
from samepoint.labelling.answers import SETTLER, Answer, Answers, Voice
from samepoint.labelling.cautions import refuse_crossed_rows
from samepoint.labelling.names import checked_name, voice_of
from samepoint.labelling.store import Store
from samepoint.storage import files
from samepoint.wording import count, some


@dataclass(frozen=True)
class Said:
    """An answer as the page holds it."""

    label: str | None
    note: str


@dataclass(frozen=True)
class Amendment:
    id: str
    was: Said  # as the page last saw it
    now: Said
    settles: bool = False


@dataclass(frozen=True)
class Given:
    """All that a person's page may show: nobody else's votes."""

    answers: dict[str, Said]
    settlements: dict[str, Said]


class Agenda(Protocol):
    """One kind of work."""

    @property
    def store(self) -> Store: ...

    def texts(self, batch: Batch, ids: Iterable[str]) -> Mapping[str, str]:
        """The finding's text, for those of the ids whose items the batch has today."""

    def items(self, batch: Batch, answers: Answers, who: Voice, depth: int | None) -> Sequence[object]:
        """What the page asks. `depth` asks for more of each row's."""

    def standing(self, batch: Batch, depth: int | None) -> AnswersStanding: ...

    def about_the_dead(self, number: int) -> str:
        """What becomes of so many answers whose items are gone."""


class Overtaken(Refusal):
    """The answer was changed elsewhere since the page showed it."""


class Desk:
    def __init__(self, watch: Watch, agenda: Agenda, name: str | None) -> None:
        self._watch, self._agenda, self.store = watch, agenda, agenda.store
        self._named = checked_name(name) if name is not None else None
        self.items(self.who(None) or self.store.owner, None)  # bad input is refused now, and not at the first answer

    def who(self, name: str | None) -> Voice | None:
        """None if the page has to ask: among named people, whoever gives no name could vote a second time."""
        if name is not None:
            return checked_name(name)
        return self._named or (None if self.store.named_people() else self.store.owner)

    def nameless_answers(self, who: Voice) -> int:
        """Those that may be this person's own, if the name is new here."""
        if who == self.store.owner or who in self.store.named_people():
            return 0
        return sum(bool(answer.value) for answer in self._read(self.store.owner).of(self.store.owner).values())

    def items(self, who: Voice, depth: int | None) -> Sequence[object]:
        return self._agenda.items(self._watch.batch(), self.store.read(self.store.files()), who, depth)

    def standing(self, depth: int | None) -> AnswersStanding:
        """Someone else's broken file must not read as a failed save."""
        try:
            return self._agenda.standing(self._watch.batch(), depth)
        except Refusal as error:
            return AnswersStanding(f"A run would stop here: {error}")

    def given(self, who: Voice) -> Given:
        answers = self._read(who)
        return Given(_as_said(_shown(answers, who)), _as_said(answers.of(SETTLER)))

    def about_changes(self, who: Voice | None) -> str | None:
        """A word on the answers that no longer fit the batch: this person's, or with None anyone's."""
        answers = self._read(who) if who else self.store.read(self.store.files())
        answered = {answer.item for answer in answers.standing}
        dead = answered - self._agenda.texts(self._watch.batch(), answered).keys()
        return self._agenda.about_the_dead(len(dead)) if dead else None

    def _read(self, who: Voice) -> Answers:
        return self.store.read(path for path in self.store.files() if voice_of(path) in (who, SETTLER))

    def record(self, who: Voice, changes: Sequence[Amendment]) -> None:
        """All of them or none."""
        ids = {change.id for change in changes}
        if ids - self._agenda.texts(self._watch.batch(), ids).keys():
            raise Refusal("The batch has changed, and no longer has these texts. Reload the page for the new ones.")
        with self.store.locked():
            answers = self._read(who)
            votes, settlements = _as_said(_shown(answers, who)), _as_said(answers.of(SETTLER))
            for change in changes:
                on_disk = (settlements if change.settles else votes).get(change.id, _NOTHING)
                if on_disk not in (change.was, change.now):
                    raise Overtaken("This was answered in another tab or file meanwhile. That answer is now shown.")
            self._keep(answers, who, {change.id: change.now for change in changes if not change.settles})
            self._keep(answers, SETTLER, {change.id: change.now for change in changes if change.settles})

    def _keep(self, answers: Answers, voice: Voice, new: Mapping[str, Said]) -> None:
        path = self.store.file_of(voice)
        given = [
            answers.given_now(
                as_noted(voice, said.note), item, self.store.form.parse(said.label or "", "The page"), said.note, path
            )
            for item, said in new.items()
        ]
        if given:
            self.store.add(path, given)

    def load(self, who: Voice, filename: str, content: bytes) -> str:
        """Take in a sheet of this person's. It adds answers and replaces none. Returns what became of its rows."""
        loaded, by_model = self._read_upload(filename, content)
        self._refuse_anothers(who, filename, loaded.values())
        alive = self._agenda.texts(self._watch.batch(), loaded)
        with self.store.locked():
            answers = self._read(who)
            own = _as_said(_shown(answers, who))
            merged = {}
            for item in filter(alive.__contains__, loaded):
                had = own.get(item, _NOTHING)
                merged[item] = Said(had.label or loaded[item].value, had.note or loaded[item].note)
            added = {item: said for item, said in merged.items() if said != own.get(item, _NOTHING)}
            self._keep(answers, who, added)
        lines = [f"Took {count(len(added), 'row')} from {filename}."]
        if by_model:
            lines.append(f"Left out, since they are marked as a model's: {count(by_model, 'row')}.")
        if differing := [item for item, said in merged.items() if loaded[item].value not in (None, said.label)]:
            named = some([loaded[item].origin.item for item in differing], 20)
            lines.append(f"Your answers here stand where the file differs: {named}.")
        if dead := [answer.origin.item for item, answer in loaded.items() if item not in alive]:
            lines.append(f"Left out, since the batch has no such id or its text has changed: {some(dead, 20)}.")
        return " ".join(lines)

    def _refuse_anothers(self, who: Voice, filename: str, loaded: Iterable[Answer]) -> None:
        """What is loaded becomes this person's vote. A page names its file after whoever answered in it."""
        author = voice_of(Path(filename))
        if author == who:
            return
        if any(answer.value for answer in self._read(author).of(author).values()):
            raise Refusal(f"{filename}: runs already read answers under that name, which would then count twice.")
        if any(answer.time for answer in loaded):
            raise Refusal(
                f"{filename}: a page saved it under another name than yours, and its answers would become yours. "
                f"Put it in {self.store.folder} instead."
            )

    def _read_upload(self, filename: str, content: bytes) -> tuple[dict[str, Answer], int]:
        """The person's rows by item, and the number of a model's."""
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / f"sheet{Path(filename).suffix[:10]}"
            files.write(path, content)
            try:
                answers = Answers(read_file(path, self.store.form))
                refuse_crossed_rows(answers.standing, self._agenda.texts, self._watch.batch())
            except Refusal as error:
                raise Refusal(str(error).replace(str(path), filename)) from None
        own = {item: answer for item, answer in answers.of(voice_of(path)).items() if answer.value or answer.note}
        return own, sum(answer.voice.by_model for answer in answers.standing)


_NOTHING = Said(None, "")


def _shown(answers: Answers, who: Voice) -> dict[str, Answer]:
    """A model's rows in a sheet are left for the person to answer. Those that were marked so in a page are shown."""
    noted = {item: answer for item, answer in answers.of(replace(who, by_model=True)).items() if answer.time}
    return noted | {item: answer for item, answer in answers.of(who).items() if answer.is_stated or item not in noted}


def _as_said(answers: Mapping[str, Answer]) -> dict[str, Said]:
    return {item: Said(answer.value, answer.note) for item, answer in answers.items() if answer.value or answer.note}
