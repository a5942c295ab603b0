"""What a new sheet takes over from the old one, and from its owner's answers in the pages."""

from dataclasses import dataclass, replace
from pathlib import Path

from samepoint.labelling.answers import Answer, Answers
from samepoint.labelling.names import voice_of
from samepoint.labelling.store import Store
from samepoint.model_marks import joined_notes


@dataclass(frozen=True)
class Carried:
    kept: dict[str, Answer]  # for the new sheet, by item
    by_model: list[Answer]  # these move to a file of their own, so that a person finds their rows open
    staying: dict[Path, list[Answer]]  # the owner's files, with the rows that cannot move into the sheet
    source_was_filled: bool


def carry_over(store: Store, source: Path | None, into_own_sheet: bool) -> Carried:
    """Only the batch's own sheet takes in the pages' answers. Any other keeps its rows as they are."""
    written = store.rows(source) if source else []
    was_filled = any(row.value or row.note for row in written)
    if not into_own_sheet:
        as_one = Answers(replace(row, voice=store.owner) for row in written)
        return Carried(_filled(as_one.of(store.owner)), [], {}, was_filled)

    owner, owners_model = store.owner, replace(store.owner, by_model=True)
    own_files = {path: store.rows(path) for path in store.own_files() if voice_of(path) == owner}
    adopted = [replace(row, voice=owners_model if row.voice.by_model else owner) for row in written]
    answers = Answers([*adopted, *(row for rows in own_files.values() for row in rows)])
    notes = {row.item: row.note for row in adopted if row.voice == owner}
    kept = {item: _with_note(answer, notes.get(item, "")) for item, answer in answers.of(owner).items()}
    # Where nothing shows which of two answers is later, each stays where it is, and runs go on naming both.
    conflicts = [conflict for conflict in answers.conflicts if conflict.timed.voice == owner]
    kept |= {conflict.untimed.item: conflict.untimed for conflict in conflicts}
    staying = {
        path: [conflict.timed for conflict in conflicts if conflict.timed.origin.path == path] for path in own_files
    }
    return Carried(_filled(kept), list(_filled(answers.of(owners_model)).values()), staying, was_filled)


def _with_note(answer: Answer, note_in_sheet: str) -> Answer:
    """A note can be edited in the sheet at any time, so it is not dropped for the page's."""
    return answer if note_in_sheet in answer.note else replace(answer, note=joined_notes([answer.note, note_in_sheet]))


def _filled(answers: dict[str, Answer]) -> dict[str, Answer]:
    return {item: answer for item, answer in answers.items() if answer.value or answer.note}
