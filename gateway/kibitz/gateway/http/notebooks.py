"""A conversation as a Jupyter notebook."""

import json
import re
from base64 import b64encode
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any

from fastapi import APIRouter, Response

from kibitz.contracts.stored.v1.turn_pb2 import Block
from kibitz.contracts.v1.state_pb2 import FileRef, ListTurnsRequest
from kibitz.contracts.v1.state_rpc import StateClient
from kibitz.contracts.v1.turn_pb2 import Turn
from kibitz.gateway.http.access import LimitedRoute
from kibitz.gateway.http.bodies import MEBIBYTE
from kibitz.gateway.http.context import WithContext
from kibitz.gateway.http.files import download_headers
from kibitz.shared.agents.turns.submission import private_room
from kibitz.shared.language import markdown
from kibitz.shared.platform.errors import NotFoundError

router = APIRouter(route_class=LimitedRoute, tags=["files"])

Cell = dict[str, Any]

MAX_IMAGE_BYTES = 64 * MEBIBYTE
_IMAGE_TYPES = ("image/png", "image/jpeg")
_MAGICS = {"code": "", "shell": "%%sh\n"}
_FENCED = re.compile(r"^[ \t]*(`{3,}+|~{3,}+)[^\n]*\n(.*?)^[ \t]*\1[`~]*[ \t]*$", re.MULTILINE | re.DOTALL)


@router.get("/v1/agents/{agent}/notebook", response_class=Response)
async def download_notebook(agent: str, user: str, conversation: str, context: WithContext) -> Response:
    """The conversation's newest branch as an `.ipynb` file, with the code that ran and its real output."""
    await context.agent(agent)
    state = context.runtime.client(StateClient)
    listed = await state.list_turns(ListTurnsRequest(room=private_room(agent, user, conversation)))
    turns = _newest_branch([recorded.turn for recorded in listed.turns])
    if not turns:
        raise NotFoundError(f"This user has no conversation named {conversation!r} with {agent}.")
    images = await _images(state, turns)
    cells = [cell for turn in turns for cell in _cells(turn, images)]
    for count, cell in enumerate((cell for cell in cells if cell["cell_type"] == "code"), start=1):
        cell["execution_count"] = count
    notebook = {
        "nbformat": 4,
        "nbformat_minor": 4,
        "metadata": {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}},
        "cells": cells,
    }
    headers = download_headers(f"{agent}.ipynb")
    return Response(json.dumps(notebook, indent=1), headers=headers, media_type="application/x-ipynb+json")


def _newest_branch(turns: Sequence[Turn]) -> list[Turn]:
    branch: list[Turn] = []
    for turn in reversed(turns):
        if not branch or turn.id == branch[-1].parent_id:
            branch.append(turn)
    return branch[::-1]


async def _images(state: StateClient, turns: Sequence[Turn]) -> dict[str, Cell]:
    """As notebook outputs, by file id. The newest stay if there are too many."""
    images, bytes_left = {}, MAX_IMAGE_BYTES
    for file in (file for turn in reversed(turns) for file in turn.outcome.files):
        if file.media_type in _IMAGE_TYPES and (bytes_left := bytes_left - file.size) >= 0:
            content = b64encode((await state.get_file(FileRef(id=file.id))).content).decode()
            images[file.id] = {"output_type": "display_data", "metadata": {}, "data": {file.media_type: content}}
    return images


def _cells(turn: Turn, images: Mapping[str, Cell]) -> Iterator[Cell]:
    yield from _prose("\n".join(f"> {markdown.escape(line)}" for line in turn.message.text.splitlines()))
    rest, blocks = turn.outcome.text, turn.outcome.blocks
    for program, output in pairwise(blocks):
        if program.tag in _MAGICS:
            before, rest = _split_at(rest, program.text)
            yield from _prose(before)
            yield _code(program, output, images)
            # A result that is shown comes straight after its program.
            if output.text and (shown := _FENCED.match(rest.lstrip())):
                rest = rest.lstrip()[shown.end() :]
    yield from _prose(rest)


def _split_at(text: str, program: str) -> tuple[str, str]:
    """The reply before and after the fenced block that shows the program."""
    for block in _FENCED.finditer(text):
        if block[2].split() == program.split():
            return text[: block.start()], text[block.end() :]
    return "", text


def _prose(text: str) -> Iterator[Cell]:
    if text.strip():
        yield {"cell_type": "markdown", "metadata": {}, "source": text.strip()}


def _code(program: Block, output: Block, images: Mapping[str, Cell]) -> Cell:
    stream = "stdout" if output.attributes.get("status") == "ok" else "stderr"
    printed = [{"output_type": "stream", "name": stream, "text": output.text}] if output.text else []
    drawn = [images[file] for file in output.attributes.get("files", "").split() if file in images]
    source = _MAGICS[program.tag] + program.text
    return {"cell_type": "code", "metadata": {}, "source": source, "outputs": printed + drawn}
