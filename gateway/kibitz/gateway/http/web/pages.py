"""The pages and their scripts and styles, under a policy that lets nothing else run or load."""

import json
from collections.abc import Sequence
from pathlib import Path

from fastapi import APIRouter, Request, Response
from fastapi.responses import FileResponse
from starlette.staticfiles import StaticFiles

from kibitz.shared.language.loader import LANGUAGES, language_data

STATIC = Path(__file__).with_name("static")

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src {images}; "
    "base-uri 'none'; form-action 'none'; frame-ancestors {framed_by}"
)
# Files keep their names from release to release, so a browser must ask whether its copy still holds.
HEADERS = {"Cache-Control": "no-cache", "X-Content-Type-Options": "nosniff", "Referrer-Policy": "no-referrer"}

router = APIRouter(include_in_schema=False)
_assets = StaticFiles(directory=STATIC)


def page(path: Path, framed_by: Sequence[str] = (), images_from: Sequence[str] = ()) -> Response:
    """An HTML file. Only the origins in `framed_by` may put it in a frame."""
    policy = _POLICY.format(images=" ".join(["'self' blob:", *images_from]), framed_by=" ".join(framed_by) or "'none'")
    return FileResponse(path, media_type="text/html", headers={**HEADERS, "Content-Security-Policy": policy})


@router.get("/static/chat/translations.js")
async def translations() -> Response:
    by_language = {code: language_data(code, "page.translations") for code in LANGUAGES}
    return Response(f"export default {json.dumps(by_language)};", media_type="text/javascript", headers=HEADERS)


@router.get("/static/{path:path}")
async def asset(path: str, request: Request) -> Response:
    response = await _assets.get_response(path, request.scope)
    # A page fetched this way would otherwise run, and could be framed.
    response.headers.update({**HEADERS, "Content-Security-Policy": "default-src 'none'; frame-ancestors 'none'"})
    return response
