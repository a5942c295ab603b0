"""A batch's files of one kind of answer. Each change is made under one lock, and is on disk before it returns."""

import contextlib
import fcntl
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from samepoint.labelling.answer_files import Form, format_file, read_file
from samepoint.labelling.answers import Answer, Answers, Role, Voice
from samepoint.labelling.names import SETTLED, voice_of
from samepoint.storage import files


def is_a_persons_file(path: Path) -> bool:
    """A link that leads nowhere is one, so that it is refused and not passed over. An editor's lock is none."""
    return (path.is_file() or not path.exists()) and not path.name.startswith((".", "~$"))


@dataclass(frozen=True)
class Store:
    folder: Path  # a file or more for each person
    form: Form

    @property
    def sheet(self) -> Path:
        return self.folder.with_suffix(".tsv")

    @property
    def earlier(self) -> Path:
        return self.folder / "earlier"

    @property
    def owner(self) -> Voice:
        """Of the sheet, and whoever answers with no name."""
        return voice_of(self.sheet)

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        """Not the batch's lock: a person can go on answering during a run."""
        self.folder.parent.mkdir(exist_ok=True)
        with self.folder.with_name(f".{self.folder.name}.lock").open("ab") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield

    def own_files(self) -> list[Path]:
        listed = sorted(self.folder.iterdir()) if self.folder.is_dir() else []
        return list(filter(is_a_persons_file, listed))

    def _other_sheets(self) -> list[Path]:
        """The sheet as a spreadsheet may have saved it, in another format."""
        paths = (self.sheet.with_suffix(suffix) for suffix in self.form.suffixes)
        return [path for path in paths if path != self.sheet and path.is_file()]

    def files(self, stand_in: Path | None = None) -> list[Path]:
        """`stand_in` is read in place of the sheet. One of the people's own files is read alone."""
        if stand_in and stand_in.parent == self.folder:
            return [stand_in]
        sheets = [stand_in] if stand_in else [*filter(Path.exists, [self.sheet]), *self._other_sheets()]
        return [*sheets, *self.own_files()]

    def rows(self, path: Path) -> list[Answer]:
        return read_file(path, self.form, is_sheet=path == self.sheet)

    def read(self, paths: Iterable[Path]) -> Answers:
        return Answers(row for path in paths for row in self.rows(path))

    def named_people(self) -> list[Voice]:
        voices = dict.fromkeys(map(voice_of, self.own_files()))
        return [voice for voice in voices if voice == Voice(voice.name) and voice != self.owner]

    def file_of(self, voice: Voice) -> Path:
        """Where a page keeps this voice's answers. A file whose name differs only in letter case is that file."""
        name = voice.name if voice.role is Role.VOTE else SETTLED
        existing = (path for path in self.own_files() if path.suffix == ".tsv" and Voice(path.stem) == Voice(name))
        return next(existing, self.folder / f"{name}.tsv")

    def add(self, path: Path, answers: Iterable[Answer]) -> None:
        """The file is read again each time, since another tab or an editor may have changed it."""
        kept = self.rows(path) if path.exists() else []
        if path.exists() and not files.holds(path, format_file(kept, self.form)):  # more than would be written back
            self.set_aside(path)
        new = {answer.item: answer for answer in answers}
        self.write(path, [*(row for row in kept if row.item not in new), *new.values()])

    def write(self, path: Path, answers: Iterable[Answer]) -> None:
        files.write(path, format_file(answers, self.form), durably=True)

    def set_aside(self, path: Path) -> Path:
        """A copy where runs do not read it."""
        return files.keep_dated_copy(path, self.earlier)

    def copies(self) -> list[Path]:
        """Of the sheet and of people's files, the oldest first."""
        of_sheet = self.sheet.parent.glob(f"{self.sheet.stem}.[0-9]*.*")
        return sorted(filter(Path.is_file, (*of_sheet, *self.earlier.glob("*"))), key=lambda path: path.stat().st_ctime)

    def keep_only(self, path: Path, kept: Sequence[Answer]) -> None:
        """Set the file aside whole, and leave these of its rows under the same person's name."""
        copy = self.set_aside(path)
        target = path if path.suffix == ".tsv" else self.folder / f"{copy.stem}.tsv"
        if kept:
            self.write(target, kept)
        if target != path or not kept:
            path.unlink()

    def drop_dead(self, alive: Container[str]) -> int:
        """Set aside the answers on items that the batch no longer has. Returns their number."""
        dropped = 0
        for path in (*self._other_sheets(), *self.own_files()):
            rows = self.rows(path)
            if dead := sum(row.value is not None and row.item not in alive for row in rows):
                self.keep_only(path, [row for row in rows if row.item in alive])
                dropped += dead
        return dropped
