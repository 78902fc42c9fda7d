"""A worker's connection to the host, and the files, notes and settings collected for its next reply."""

import os
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, TypeVar

from pydantic import BaseModel

from kibitz.plugin_host import protocol
from kibitz.plugin_host.protocol import CallContext, HostAnswer, HostQuery, PromptNote, ToolRequest, WorkerReply
from kibitz.shared.plugins import Context, Excerpt, ToolError, Upload

Kind = TypeVar("Kind", bound=BaseModel)


class HostConnection:
    def __init__(self) -> None:
        self._incoming, self._outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        # So that a plugin's `print` and `input` stay out of the conversation with the host.
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        self._asking = threading.Lock()
        self._files: dict[str, bytes] = {}
        self._notes: list[PromptNote] = []
        self.settings: dict[str, str] = {}

    def receive(self, kind: type[Kind]) -> Kind:
        if not (line := self._incoming.readline()):
            os._exit(0)  # A plugin's own threads must not keep the process alive.
        return kind.model_validate_json(line)

    def send(self, line: WorkerReply | HostQuery) -> None:
        mark = b"?" if isinstance(line, HostQuery) else b"="
        self._outgoing.write(mark + line.model_dump_json().encode() + b"\n")
        self._outgoing.flush()

    def ask(self, query: HostQuery) -> HostAnswer:
        with self._asking:
            self.send(query)
            answer = self.receive(HostAnswer)
        if answer.error:
            raise ToolError(answer.error)
        return answer

    def begin_request(self) -> None:
        """Drops what a failed request left behind, which may be another person's."""
        self._files, self.settings = {}, {}

    def attach(self, name: str, content: bytes) -> None:
        files = self._files | {name: content}
        if len(files) > protocol.MAX_FILES or sum(map(len, files.values())) > protocol.MAX_FILES_BYTES:
            raise ToolError(
                f"A call can give {protocol.MAX_FILES} files, of {protocol.MAX_FILES_BYTES // 2**20} MiB together."
            )
        self._files = files

    def note(self, request: ToolRequest, text: str) -> None:
        context, event = request.context, request.event or "message"
        note = PromptNote(user=context.user, channel=context.channel, tool=request.tool, event=event, text=text)
        self._notes.append(note)

    def reply(self, text: str) -> WorkerReply:
        notes, self._notes = self._notes, []
        return WorkerReply(text=text, files=self._files, notes=notes, settings=self.settings)

    def plugin_context(self, context: CallContext) -> Context:
        return _Context(**{field.name: getattr(context, field.name) for field in fields(Context)}, _host=self)


@dataclass(frozen=True)
class _Context(Context):
    _host: HostConnection

    def secret(self, variable: str) -> str:
        return self._host.ask(HostQuery(about="secret", text=variable)).secret

    def consult(self, question: str, uploads: Sequence[Upload] = ()) -> list[Excerpt]:
        ids = [upload.id for upload in uploads]
        return self._host.ask(HostQuery(about="documents", text=question, upload_ids=ids)).excerpts

    def nominatim(
        self, query: Mapping[str, str], url: str = "", requests_per_second: float = 1
    ) -> list[dict[str, Any]]:
        search = protocol.PlaceSearch(query=dict(query), url=url, requests_per_second=requests_per_second)
        return self._host.ask(HostQuery(about="places", search=search)).places

    def attach(self, name: str, content: bytes) -> None:
        self._host.attach(name, content)
