"""The doubts that arise wherever a run had to choose among people's answers, or could not."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from samepoint.batch.scan import Batch
from samepoint.doubts import Doubt, DoubtKind
from samepoint.errors import Refusal
from samepoint.labelling.answers import Answer, Answers, Decided, Role
from samepoint.labelling.names import possible_copies, voice_of
from samepoint.labelling.store import Store
from samepoint.model_marks import mentions_a_model
from samepoint.records import SAME, USEFUL
from samepoint.storage.tabular import unguard
from samepoint.wording import count, listed

MOST_TOLD = 3  # of each kind
_FEWEST_FOR_A_HABIT = 5

TextsOf = Callable[[Batch, Iterable[str]], Mapping[str, str]]  # the findings' texts, by the ids of some items


def cautions(answers: Answers, decided: Decided) -> list[Doubt]:
    conflicts = [
        f"{timed.origin.item} is {timed.value or 'taken back'} in {timed.origin.where} and "
        f"{untimed.value or 'blank'} in {untimed.origin.where}, and nothing shows which is later. The first is used. "
        "Make them agree, or answer again in the page."
        for timed, untimed in answers.conflicts
    ]
    ties = [
        f"{listed(names, 'and', 6)} tie on {item}, so it counts for nothing until it is settled in the page."
        for item, names in decided.ties.items()
    ]
    mentions = [
        f"{answer.origin.where}: its note speaks of a model's answer, and this one is taken as a person's. "
        "If it is a model's, let the note say only `model-labelled`, or set that off with a comma."
        for answer in answers.standing
        if answer.voice.role is Role.VOTE and not answer.voice.by_model and mentions_a_model(answer.note)
    ]
    return [
        *_first_few(DoubtKind.CONFLICTING_ANSWERS, conflicts),
        *_first_few(DoubtKind.SAME_PERSON, list(possible_copies(answers))),
        *_first_few(DoubtKind.CONFLICTING_ANSWERS, ties),
        *_first_few(DoubtKind.MODEL_ANSWERS, mentions),
        *_first_few(DoubtKind.UNCOUNTED_ANSWERS, list(_only_the_good_marked(answers))),
    ]


def _only_the_good_marked(answers: Answers) -> Iterator[str]:
    for own in (list(answers.of(voice).values()) for voice in answers.rows):
        marked = [row for row, answer in enumerate(own) if answer.value]
        skipped = marked[-1] + 1 - len(marked) if marked else 0
        if min(len(marked), skipped) >= _FEWEST_FOR_A_HABIT and all(own[row].value in (SAME, USEFUL) for row in marked):
            first = own[marked[0]]
            yield f"{first.origin.path}: marks only what is {first.value}. Fill in the other rows too."


def refuse_crossed_rows(answers: Sequence[Answer], texts_of: TextsOf, batch: Batch) -> None:
    """As after sorting one column of a sheet. A text that was edited or mangled is no other finding's, and passes."""

    def words(text: str) -> str:
        return " ".join(batch.mask(text).split())

    beside = [(answer, words(unguard(answer.origin.text))) for answer in answers if answer.origin.text]
    texts = texts_of(batch, [answer.item for answer, _ in beside]) if beside else {}
    unlike = [(answer, text) for answer, text in beside if answer.item in texts and text != words(texts[answer.item])]
    every_text = {words(finding.text) for cell in batch.cells for finding in cell.findings or ()} if unlike else set()
    for answer, beside_it in unlike:
        if beside_it in every_text:
            raise Refusal(
                f"{answer.origin.where}: its text is another finding's than {answer.origin.item}, as when one column "
                "was sorted alone. Restore the rows."
            )


def _first_few(kind: DoubtKind, sentences: list[str]) -> list[Doubt]:
    told = sentences[:MOST_TOLD]
    if rest := len(sentences[MOST_TOLD:]):
        told[-1] += f" So too in {count(rest, 'more case')}."
    return [Doubt(kind, (), sentence) for sentence in told]


def about_a_stand_in(store: Store, paths: Sequence[Path], answers: Answers) -> Iterator[Doubt]:
    """A sheet that labels= names may be a colleague's, or the owner's own."""
    if not paths or paths[0].parent == store.folder or (voice := voice_of(paths[0])) == store.owner:
        return
    theirs, own = answers.of(voice), answers.of(store.owner)
    if both := [answer for item, answer in own.items() if answer.value and item in theirs and theirs[item].value]:
        yield Doubt(
            DoubtKind.SAME_PERSON,
            (),
            f"{paths[0]} and {both[0].origin.path}: answer the same items, and count as two people's. "
            f"If they are one person's, move the first to {store.sheet}, and leave labels= out.",
        )
