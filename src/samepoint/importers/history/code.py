"""The code under comments and findings, from the batch's own trees."""

from collections import defaultdict
from collections.abc import Sequence

from samepoint.batch.benchmark import Change
from samepoint.batch.trees import Trees
from samepoint.importers.hunks import Place, code_under


class ChangedCode:
    def __init__(self, trees: Trees, change: Change) -> None:
        self._trees, self._change = trees, change
        self.files = trees.files(change.after)

    def under(self, places: Sequence[Place]) -> list[str | None]:
        by_file = defaultdict(list)
        for place in places:
            if place.last and place.file in self.files:
                by_file[place.file].append(place)
        earlier = self._trees.files(self._change.before) if by_file else {}
        code: dict[Place, str | None] = {}
        for file, own in by_file.items():
            if (after := self._trees.text(self.files[file])) is not None:
                before = after if earlier.get(file) == self.files[file] else self._trees.text(earlier.get(file))
                code.update(zip(own, code_under(before or "", after, own), strict=True))
        return [code.get(place) for place in places]
