"""Makes an image with OpenAI's images API, or a server that speaks it."""

import base64
import json
from contextlib import suppress
from typing import Annotated

from pydantic import Field

from kibitz.plugin_host.images import image_file_name
from kibitz.shared.plugins import Context, Options, ToolError, tool
from kibitz.shared.web.fetch import Fetched, fetch

MAX_BYTES = 24 * 2**20
_SENT = ("size", "quality", "model")
_REASON_CHARACTERS = 500


class ImageOptions(Options):
    url: str = ""
    api_key_variable: str = ""
    """A server with its own `url` is sent no key unless this names one."""
    model: str = "gpt-image-2.6-flare"
    size: str | None = None
    quality: str | None = None


@tool
async def make_image(
    prompt: Annotated[str, "What the image shows, and in what style.", Field(min_length=1, max_length=4000)],
    options: ImageOptions,
    context: Context,
) -> str:
    """Make an image from a description. The person is given it with your reply."""
    base = options.url or context.secret("OPENAI_BASE_URL")
    variable = options.api_key_variable or ("" if options.url else "OPENAI_API_KEY")
    key = context.secret(variable) if variable else ""
    if not (base or key):
        raise ToolError(f"Making images needs {variable} to be set, or a `url`.")
    url = (base or "https://api.openai.com/v1").rstrip("/") + "/images/generations"
    asked = {"prompt": prompt} | options.model_dump(include=set(_SENT), exclude_none=True)
    headers = {"Authorization": f"Bearer {key}"} if key else {}
    fetched = await fetch(url, method="POST", headers=headers, body=asked, trusted=[url], max_bytes=MAX_BYTES)
    if fetched.status >= 400:
        raise ToolError(_refusal(fetched, options, variable))
    match fetched.json():
        case {"data": [{"b64_json": str(encoded)}, *_]} if encoded:
            content = base64.b64decode(encoded)
        case {"data": [{"url": str(link)}, *_]}:
            content = (await fetch(link, trusted=[url], max_bytes=MAX_BYTES)).checked().content
        case _:
            content = b""
    if not (name := image_file_name("image", content)):
        raise ToolError("The server's answer is not a PNG, JPEG, GIF or WebP image.")
    context.attach(name, content)
    return "The image is made, and the person has it. Do not write a link to it."


def _refusal(fetched: Fetched, options: ImageOptions, variable: str) -> str:
    reason, blamed = fetched.text, ""
    with suppress(ValueError, LookupError, TypeError, RecursionError):
        error = json.loads(reason)["error"]
        reason, blamed = str(error["message"]), f"{error.get('param') or ''}{error.get('code') or ''}"
    reason = reason.strip()[:_REASON_CHARACTERS]
    refusal = f"The image server answered {fetched.status}: {reason}"
    if fetched.status == 429 or fetched.status >= 500:
        return refusal
    # A reason may mention the model in passing, so it counts only where no field says what is wrong.
    option = next((name for name in _SENT if name in (blamed or reason).lower()), None)
    if option and fetched.status != 401:
        now = getattr(options, option) or "not set"
        return f"{refusal}\nThe owner can change `{option}` (now {now}) under `make_image` in the manifest."
    if fetched.status in (401, 403):
        key = f"check the key in {variable}" if variable else "name a key's variable as `api_key_variable`"
        return f"{refusal}\nThe owner should {key}."
    if fetched.status in (404, 405):
        return f"{refusal}\nThe owner should set `url` under `make_image` to a server that makes images."
    return refusal
