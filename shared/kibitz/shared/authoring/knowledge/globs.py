"""A source's `include` and `exclude`."""

from collections.abc import Sequence

from pathspec import GitIgnoreSpec


class Globs:
    """Patterns are those of `.gitignore`. A document may go by several paths, and one that matches is enough."""

    def __init__(self, include: Sequence[str], exclude: Sequence[str]) -> None:
        self._include, self._exclude = compiled(include), compiled(exclude)

    def includes(self, *paths: str) -> bool:
        return not self._include.patterns or any(map(self._include.match_file, paths))

    def excludes(self, *paths: str) -> bool:
        return bool(self._exclude.patterns) and any(map(self._exclude.match_file, paths))


def compiled(patterns: Sequence[str]) -> GitIgnoreSpec:
    return GitIgnoreSpec.from_lines(pattern.removeprefix("./") for pattern in patterns)
