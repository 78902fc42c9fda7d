"""Runs the owner's extension files, and says which one failed and why."""

import hashlib
import sys
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from types import ModuleType
from typing import Any

import numpy as np

from kibitz.shared.extensions import Catalog, ConstraintMerger, ConstraintStatus, Filter, Mask, Status, Verdict
from kibitz.shared.platform.errors import InvalidInputError


@contextmanager
def _blaming(reference: str) -> Iterator[None]:
    try:
        yield
    except (Exception, SystemExit) as error:
        file = reference.rpartition(":")[0]
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == file]
        where = f" at line {lines[-1]}" if lines else ""
        raise InvalidInputError(f"The extension {reference} failed{where}: {type(error).__name__}: {error}") from error


class OwnerCode:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._modules: dict[str, ModuleType] = {}

    def merger(self, reference: str) -> ConstraintMerger:
        return _CheckedMerger(reference, self._instance(reference, ConstraintMerger))

    def status(self, reference: str) -> ConstraintStatus:
        return _CheckedStatus(reference, self._instance(reference, ConstraintStatus))

    def filter(self, reference: str, field: str) -> Filter:
        return _CheckedFilter(reference, self._instance(reference, Filter, field), self._catalog)

    def _instance(self, reference: str, base: type[Any], *arguments: str) -> Any:
        file, _, name = reference.rpartition(":")
        if file not in self._catalog.spec.extensions:
            raise InvalidInputError(f"The extension {reference} is not among the agent's files. Write file.py:Class.")
        with _blaming(reference):
            found = getattr(self._module(file), name, None)
            if not (isinstance(found, type) and issubclass(found, base)):
                raise TypeError(f"{file} has no class {name} that derives from {base.__name__}")
            build: Callable[..., Any] = found
            return build(self._catalog, *arguments)

    def _module(self, file: str) -> ModuleType:
        if file not in self._modules:
            source = self._catalog.spec.extensions[file]
            module = ModuleType(f"kibitz_extension_{hashlib.sha256(source.encode()).hexdigest()[:16]}")
            # Dataclasses look their module up by name.
            sys.modules[module.__name__] = module
            exec(compile(source, file, "exec"), vars(module))
            self._modules[file] = module
        return self._modules[file]


class _CheckedMerger(ConstraintMerger):
    def __init__(self, reference: str, inner: ConstraintMerger) -> None:
        self._reference = reference
        self._inner = inner

    def merge(self, old: Sequence[str], new: Sequence[str]) -> Sequence[str]:
        with _blaming(self._reference):
            merged = self._inner.merge(old, new)
            if not isinstance(merged, list | tuple) or not all(isinstance(value, str) for value in merged):
                raise TypeError("merge must return a list of texts")
            return merged


class _CheckedStatus(ConstraintStatus):
    def __init__(self, reference: str, inner: ConstraintStatus) -> None:
        self._reference = reference
        self._inner = inner

    def check(self, values: Sequence[str]) -> Status:
        with _blaming(self._reference):
            status = self._inner.check(values)
            if not isinstance(status, Status):
                raise TypeError("check must return a Status")
            return Status(str(status.name), bool(status.refused), str(status.reply or ""))


class _CheckedFilter(Filter):
    def __init__(self, reference: str, inner: Filter, catalog: Catalog) -> None:
        self._reference = reference
        self._inner = inner
        self._shape = (len(catalog.items),)

    def wanted(self, values: Sequence[str], candidates: Mask) -> Verdict:
        with _blaming(self._reference):
            return self._checked(self._inner.wanted(values, candidates.copy()))

    def unwanted(self, values: Sequence[str]) -> Verdict:
        with _blaming(self._reference):
            return self._checked(self._inner.unwanted(values))

    def _checked(self, verdict: Verdict) -> Verdict:
        if not isinstance(verdict, Verdict):
            raise TypeError("a filter must return a Verdict")
        matches, unknown = np.asarray(verdict.matches, dtype=bool), np.asarray(verdict.unknown, dtype=bool)
        closeness, distances = (
            None if each is None else np.asarray(each, dtype=float) for each in (verdict.closeness, verdict.distance_km)
        )
        if any(each is not None and each.shape != self._shape for each in (matches, unknown, closeness, distances)):
            raise ValueError("a Verdict needs one value for each item")
        return Verdict(matches, unknown, closeness, distances)
