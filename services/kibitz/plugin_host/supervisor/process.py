"""The host's handle on one worker process, with limits on all that the worker sends or prints."""

import asyncio
import os
import shutil
import signal
import sys
import tempfile
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress

import psutil

from kibitz.plugin_host.protocol import MAX_LINE_BYTES, HostAnswer, HostQuery, WorkerReply, WorkerRequest
from kibitz.shared.platform.tasks import cancel
from kibitz.shared.plugins import ToolError

QueryHandler = Callable[[HostQuery], Awaitable[HostAnswer]]

MAX_QUERIES = 100
_OUTPUT_KEPT = 16_384
_PAUSE_SECONDS = 0.005
_NO_ANSWER = HostAnswer(error="Kibitz answers only during a call or an event.")
_INHERITED = (
    *("PATH", "HOME", "USER", "LANG", "LC_ALL", "TZ", "TMPDIR", "PYTHONPATH", "SSL_CERT_FILE", "SSL_CERT_DIR"),
    *("HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "no_proxy"),
)


class WorkerProcess:
    def __init__(self, process: asyncio.subprocess.Process) -> None:
        assert process.stdin and process.stdout and process.stderr  # noqa: PT018
        self.folder = tempfile.mkdtemp(prefix="kibitz-plugin-")
        self._process = process
        self._requests, self._replies = process.stdin, process.stdout
        self._output = b""
        self._draining = asyncio.create_task(self._drain(process.stderr))

    @classmethod
    async def spawn(cls, secrets: Mapping[str, str]) -> "WorkerProcess":
        pipe = asyncio.subprocess.PIPE
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-u", "-X", "utf8", "-m", "kibitz.plugin_host.worker.main"),
            stdin=pipe,
            stdout=pipe,
            stderr=pipe,
            env={name: os.environ[name] for name in _INHERITED if name in os.environ} | dict(secrets),
            limit=MAX_LINE_BYTES,
            start_new_session=True,
        )
        return cls(process)

    @property
    def is_alive(self) -> bool:
        return self._process.returncode is None and not self._replies.at_eof()

    def take_output(self) -> str:
        """The end of what it has printed since the last time."""
        output, self._output = self._output, b""
        return output.decode(errors="replace")

    async def exchange(self, request: WorkerRequest, answer: QueryHandler | None) -> WorkerReply:
        outgoing: WorkerRequest | HostAnswer = request
        try:
            for _ in range(MAX_QUERIES):
                self._requests.write(outgoing.model_dump_json().encode() + b"\n")
                await self._requests.drain()
                line = await self._replies.readuntil()
                if not line.startswith(b"?"):
                    return WorkerReply.model_validate_json(line[1:])
                query = HostQuery.model_validate_json(line[1:])
                outgoing = await answer(query) if answer else _NO_ANSWER
        except (asyncio.IncompleteReadError, ConnectionError, RuntimeError):
            raise ToolError("The tool's process crashed.") from None
        except (asyncio.LimitOverrunError, ValueError):
            raise ToolError("The tool's process sent something unreadable, or too large.") from None
        raise ToolError(f"The tool asked Kibitz more than {MAX_QUERIES} things in one call.")

    async def end(self) -> None:
        if self._process.returncode is None:
            # An MCP server has a session of its own, so the group does not include it.
            with suppress(psutil.Error):
                for child in psutil.Process(self._process.pid).children(recursive=True):
                    with suppress(psutil.Error):
                        child.kill()
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._requests.close()
        shutil.rmtree(self.folder, ignore_errors=True)
        # Something that it started may have escaped, and hold the pipes open.
        with suppress(TimeoutError):
            async with asyncio.timeout(2):
                await self._replies.read()
                await self._draining
                await self._process.wait()
        cancel(self._draining)

    async def _drain(self, output: asyncio.StreamReader) -> None:
        while chunk := await output.read(2**18):
            self._output = (self._output + chunk)[-_OUTPUT_KEPT:]
            await asyncio.sleep(_PAUSE_SECONDS)  # So that a flood slows the plugin, and not the host.
