"""A visitor's uploads, and the files that were made for them."""

import math
from contextlib import suppress

from fastapi import APIRouter, Request, Response

from kibitz.contracts.v1.rooms_pb2 import DiscardUploadsRequest
from kibitz.contracts.v1.rooms_rpc import RoomClient
from kibitz.contracts.v1.state_pb2 import PutFileRequest
from kibitz.contracts.v1.state_rpc import StateClient
from kibitz.gateway.http.bodies import MEBIBYTE
from kibitz.gateway.http.files import download_stored
from kibitz.gateway.http.web.visitors import AsVisitor, PageRoute
from kibitz.gateway.turns.result import File
from kibitz.shared.agents.turns.file_parts import get_first_part, put_in_parts
from kibitz.shared.agents.turns.submission import MAX_FILE_BYTES, check_name
from kibitz.shared.platform.errors import NotFoundError
from kibitz.shared.platform.storable import storable


class _FileRoute(PageRoute):
    max_body_bytes = MAX_FILE_BYTES


router = APIRouter(route_class=_FileRoute)


@router.post("/files")
async def upload(agent: str, chat: str, name: str, request: Request, visitor: AsVisitor) -> File:
    """The body is the bare file, which unlike a form is read only once the visitor is known and within their rate."""
    mebibytes = max(1, math.ceil(int(request.headers.get("content-length", MAX_FILE_BYTES)) / MEBIBYTE))
    visitor.site.rates.uploaded_mebibytes.take(visitor.user, mebibytes)
    visitor.site.rates.uploaded_mebibytes_by_address.take(visitor.address, mebibytes)
    await visitor.agent_names(including=agent)
    described = PutFileRequest(room=visitor.room(agent, chat), user=visitor.user, name=storable(name))
    file = await put_in_parts(visitor.site.runtime.client(StateClient), described, await request.body())
    return File.model_validate(file, from_attributes=True)


@router.get("/files/{file}")
async def fetch(file: str, visitor: AsVisitor) -> Response:
    check_name("file", file)
    state = visitor.site.runtime.client(StateClient)
    with suppress(NotFoundError):
        first = await get_first_part(state, file)
        if first.room.owner == visitor.user:
            return download_stored(state, first)
    raise NotFoundError("You have no such file.")


@router.delete("/files/{file}", status_code=204)
async def remove(file: str, visitor: AsVisitor) -> None:
    """Leaves a file that a message uses. That one is forgotten with its message."""
    check_name("file", file)
    discarding = DiscardUploadsRequest(user=visitor.user, file_ids=[file])
    await visitor.site.runtime.client(RoomClient).discard_uploads(discarding)
