"""Replacing a catalog by upload."""

import asyncio

from fastapi import APIRouter, UploadFile
from pydantic import BaseModel

from kibitz.gateway.http.access import AdminRoute
from kibitz.gateway.http.context import WithContext
from kibitz.gateway.publisher import Publisher
from kibitz.shared.agents.agent import Agent
from kibitz.shared.agents.bundle import Bundle
from kibitz.shared.authoring.catalog.truncation import truncation_cause
from kibitz.shared.authoring.catalog.uploads import replace_catalog
from kibitz.shared.formats.files import InputFile
from kibitz.shared.platform.errors import InvalidInputError

router = APIRouter(route_class=AdminRoute, tags=["admin"])


class ReplacedCatalog(BaseModel):
    version: str
    items: int
    reviews: int
    warnings: list[str]


async def _table(upload: UploadFile | None) -> InputFile | None:
    return InputFile(upload.filename or "upload.csv", await upload.read()) if upload else None


@router.put("/v1/agents/{agent}/catalog")
async def upload_catalog(
    agent: str,
    context: WithContext,
    items: UploadFile | None = None,
    reviews: UploadFile | None = None,
    force: bool = False,
) -> ReplacedCatalog:
    """Returns once the new catalog is in service. `force` accepts one that looks cut short."""
    if not (items or reviews):
        raise InvalidInputError("Send a file as `items`, as `reviews`, or both, in multipart/form-data.")
    directory = context.runtime.agents
    old = await directory.get(await context.agent(agent))
    if old.catalog is None:
        raise InvalidInputError(f"Agent {agent!r} has no catalog to replace.")
    files, bundle = (await _table(items), await _table(reviews)), Bundle(old)

    async def read_for(serving: Agent) -> Bundle:
        nonlocal bundle
        before = await directory.bundle(serving)
        bundle = await asyncio.to_thread(replace_catalog, serving, *files, before.items, before.reviews)
        if not force and (cause := await asyncio.to_thread(truncation_cause, before, bundle)):
            raise InvalidInputError(f"{cause} If it is whole, send it with ?force=true.")
        return bundle

    ref = await Publisher(context.runtime).replace(bundle, read_for, from_files=False)
    return ReplacedCatalog(
        version=ref.version, items=len(bundle.items), reviews=len(bundle.reviews), warnings=bundle.warnings
    )
