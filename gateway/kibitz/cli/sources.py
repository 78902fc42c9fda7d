"""The agents named on the command line: loaded, published, and published again when their files change."""

import asyncio
import logging
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from google.protobuf.empty_pb2 import Empty

from kibitz.contracts.v1.source_pb2 import Reloaded
from kibitz.contracts.v1.source_rpc import SourceServicer
from kibitz.shared.agents.publisher import Publisher
from kibitz.shared.background import giving_way_to_turns
from kibitz.shared.errors import InvalidInputError, KibitzError
from kibitz.shared.manifests.load import find_agents, load_agent
from kibitz.shared.manifests.replace import check_not_truncated
from kibitz.shared.manifests.sources import LoadError
from kibitz.shared.runtime import Runtime

log = logging.getLogger(__name__)

Stamps = dict[Path, tuple[int, int] | None]


def _stamps(files: Iterable[Path]) -> Stamps:
    def stamp(file: Path) -> tuple[int, int] | None:
        try:
            status = file.stat()
        except OSError:
            return None
        return status.st_mtime_ns, status.st_size

    return {file: stamp(file) for file in files}


class Source:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.bundle = load_agent(path)
        self._read_at = time.monotonic()
        self._read = self._seen = _stamps(self.bundle.files)
        self._reloading = asyncio.Lock()

    @property
    def name(self) -> str:
        return self.bundle.agent.name

    def watch(self, runtime: Runtime) -> None:
        """Until the runtime stops, reloads when the files change, and when a creator asks."""
        runtime.every(runtime.settings.reload_seconds, f"Reloading {self.name}", lambda: self._reload_if_due(runtime))
        runtime.spawn(self._serve(runtime))

    async def _serve(self, runtime: Runtime) -> None:
        async with runtime.serving(_SourceService(self, runtime), self.name):
            await asyncio.Event().wait()

    def _is_due(self) -> bool:
        before, self._seen = self._seen, _stamps(self._seen)
        if self._seen != before:
            return False  # Someone is still writing.
        refresh = self.bundle.refresh_seconds
        return self._seen != self._read or (refresh is not None and time.monotonic() - self._read_at >= refresh)

    def _follow(self, files: Iterable[Path]) -> None:
        """A stamp from before the reading is kept, so that a change made meanwhile is noticed."""
        self._read = self._seen = {file: self._read.get(file, stamp) for file, stamp in _stamps(files).items()}

    async def _reload_if_due(self, runtime: Runtime) -> None:
        if not self._reloading.locked() and self._is_due():
            with suppress(KibitzError):
                await self.reload(runtime)

    async def reload(self, runtime: Runtime) -> bool:
        """Whether anything had changed. An error is logged, and raised too."""
        async with self._reloading:
            read_before, self._read, self._read_at = self._read, _stamps(self._seen), time.monotonic()
            try:
                with giving_way_to_turns():
                    bundle = await asyncio.to_thread(load_agent, self.path)
                self._follow(bundle.files)
                if bundle == self.bundle:
                    return False
                if bundle.agent.catalog:
                    check_not_truncated(self.bundle.items, bundle.items)
                await Publisher(runtime).replace(bundle, from_files=True)
            except KibitzError as error:
                if isinstance(error, LoadError):
                    self._follow(error.files)
                log.error("%s goes on with its old version. %s", self.name, error)
                if error.retryable:
                    self._read = read_before
                raise
            self.bundle = bundle
        log.info("%s is reloaded, with %d items and %d reviews", self.name, len(bundle.items), len(bundle.reviews))
        for warning in bundle.warnings:
            log.warning("%s", warning)
        return True


class _SourceService(SourceServicer):
    def __init__(self, source: Source, runtime: Runtime) -> None:
        self._source = source
        self._runtime = runtime

    async def reload(self, request: Empty) -> Reloaded:
        # A caller that leaves must not stop it halfway, for the files already count as read.
        outcome = await asyncio.shield(self._runtime.spawn(self._outcome()))
        if isinstance(outcome, KibitzError):
            raise outcome
        return outcome

    async def _outcome(self) -> Reloaded | KibitzError:
        try:
            return Reloaded(changed=await self._source.reload(self._runtime), warnings=self._source.bundle.warnings)
        except KibitzError as error:
            return error


def load_sources(paths: Sequence[Path]) -> list[Source]:
    sources: dict[str, Source] = {}
    for found in dict.fromkeys(found for path in paths for found in find_agents(path)):
        source = Source(found)
        if other := sources.get(source.name):
            raise InvalidInputError(f"{other.path} and {found} are both named {source.name!r}. Rename one.")
        sources[source.name] = source
    return list(sources.values())
