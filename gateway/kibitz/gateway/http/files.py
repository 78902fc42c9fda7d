"""Uploading and downloading a conversation's files."""

from typing import Annotated
from urllib.parse import quote

from fastapi import APIRouter, Form, Response, UploadFile
from fastapi.responses import StreamingResponse

from kibitz.contracts.v1.state_pb2 import PutFileRequest, StoredFile
from kibitz.contracts.v1.state_rpc import StateClient
from kibitz.gateway.http.access import LimitedRoute
from kibitz.gateway.http.bodies import MEBIBYTE
from kibitz.gateway.http.context import WithContext
from kibitz.gateway.turns.result import File
from kibitz.shared.agents.turns.file_parts import all_parts, get_first_part, put_in_parts
from kibitz.shared.agents.turns.submission import MAX_FILE_BYTES, check_name, private_room
from kibitz.shared.platform.storable import storable


class _FileRoute(LimitedRoute):
    max_body_bytes = MAX_FILE_BYTES + MEBIBYTE


router = APIRouter(route_class=_FileRoute, tags=["files"])


def download_headers(name: str) -> dict[str, str]:
    """They make a browser save the file, and never run it as a page of ours."""
    return {
        "Content-Disposition": f"attachment; filename*=UTF-8''{quote(name, safe='')}",
        "Content-Security-Policy": "sandbox",
        "X-Content-Type-Options": "nosniff",
    }


def download_stored(state: StateClient, first: StoredFile) -> Response:
    headers = download_headers(first.file.name) | {"Content-Length": str(first.file.size)}
    return StreamingResponse(all_parts(state, first), media_type=first.file.media_type, headers=headers)


@router.post("/v1/files")
async def upload_file(
    agent: Annotated[str, Form()],
    user: Annotated[str, Form()],
    conversation: Annotated[str, Form()],
    file: UploadFile,
    context: WithContext,
) -> File:
    """Stores a file, for a turn of that conversation to name in `files`."""
    await context.agent(agent)
    request = PutFileRequest(
        room=private_room(agent, user, conversation),
        user=user,
        name=storable(file.filename or "upload"),
    )
    stored = await put_in_parts(context.runtime.client(StateClient), request, await file.read())
    return File.model_validate(stored, from_attributes=True)


@router.get("/v1/files/{file}", response_class=Response)
async def download_file(file: str, context: WithContext) -> Response:
    """An upload, or one of a result's `files`."""
    check_name("file", file)
    state = context.runtime.client(StateClient)
    return download_stored(state, await get_first_part(state, file))
