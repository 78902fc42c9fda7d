"""Makes an image with OpenAI's images API, or a server that speaks it."""

import base64
from typing import Annotated, Literal

from pydantic import Field

from kibitz.shared.plugins import Context, Options, ToolError, tool
from kibitz.shared.web.fetch import fetch

MAX_BYTES = 24 * 2**20
_SUFFIXES = {b"\x89PNG": "png", b"\xff\xd8\xff": "jpg", b"RIFF": "webp"}


class Images(Options):
    url: str = ""
    api_key_variable: str = ""
    """A server with its own `url` is sent no key unless this names one."""
    model: str = "gpt-image-1"
    size: str = "1024x1024"
    quality: Literal["auto", "low", "medium", "high", "standard", "hd"] | None = None


@tool
async def make_image(
    prompt: Annotated[str, "What the image shows, and in what style.", Field(min_length=1, max_length=4000)],
    options: Images,
    context: Context,
) -> str:
    """Make an image from a description. The person is given it with your reply."""
    base = options.url or context.secret("OPENAI_BASE_URL")
    variable = options.api_key_variable or ("" if options.url else "OPENAI_API_KEY")
    key = context.secret(variable) if variable else ""
    if not (base or key):
        raise ToolError(f"Making images needs {variable} to be set, or a `url`.")
    url = (base or "https://api.openai.com/v1").rstrip("/") + "/images/generations"
    asked = {"prompt": prompt, "n": 1} | options.model_dump(include={"model", "size", "quality"}, exclude_none=True)
    headers = {"Authorization": f"Bearer {key}"} if key else {}
    answer = (await fetch(url, method="POST", headers=headers, body=asked, trusted=[url], max_bytes=MAX_BYTES)).json()
    image = answer["data"][0]
    if image.get("b64_json"):
        content = base64.b64decode(image["b64_json"])
    else:
        content = (await fetch(image["url"], trusted=[url], max_bytes=MAX_BYTES)).checked().content
    suffix = next((suffix for start, suffix in _SUFFIXES.items() if content.startswith(start)), None)
    if suffix is None:
        raise ToolError("The server's answer is not a PNG, JPEG or WebP image.")
    context.attach(f"image.{suffix}", content)
    return "The image is made, and the person has it. Do not write a link to it."
