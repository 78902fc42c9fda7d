"""A message's content, when it is a list of text, images and files."""

import base64
import mimetypes
from dataclasses import dataclass
from typing import Any

from kibitz.contracts.v1.client_history_pb2 import InlineFile
from kibitz.shared.agents.turns.history_digests import digest, without_spaces
from kibitz.shared.platform.errors import InvalidInputError
from kibitz.shared.platform.storable import storable


@dataclass(frozen=True)
class EncodedFile:
    """Decoded only when it has to be stored, which is seldom for any but the newest message."""

    name: str
    data: str
    """A `data:` URL, or bare Base64."""

    def enclosure(self) -> InlineFile:
        header, _, encoded = self.data.rpartition(",")
        media_type = storable(header.removeprefix("data:").partition(";")[0][:100])
        try:
            content = base64.b64decode(without_spaces(encoded), validate=True)
        except ValueError:
            raise InvalidInputError(f"{self.name or 'An image'} is not valid Base64.") from None
        kind = "image" if media_type.startswith("image/") else "file"
        made_up = f"{kind}-{digest(content).hex()[:8]}{mimetypes.guess_extension(media_type) or ''}"
        return InlineFile(name=storable(self.name) or made_up, media_type=media_type, content=content)


def read_parts(parts: list[Any], *, is_newest: bool) -> tuple[str, list[EncodedFile]]:
    """What cannot be read is refused in the newest message. In an older one it must not block the chat for good."""
    texts, files = [], []
    for part in parts:
        match part:
            case str(text) | {"text": str(text)} | {"refusal": str(text)}:
                texts.append(text)
            case {"image_url": {"url": str(url)} | str(url)} if url.startswith("data:"):
                files.append(EncodedFile("", url))
            case {"image_url": {"url": str(url)} | str(url)}:
                texts.append(f"[An image that was not fetched: {url}]")
            case {"file_url": str(url)}:
                texts.append(f"[A file that was not fetched: {url}]")
            case {"file": {"file_data": str(data), **rest}} | {"file_data": str(data), **rest}:
                files.append(EncodedFile(str(rest.get("filename") or ""), data))
            case _ if is_newest:
                raise InvalidInputError("A content part must have `text`, an `image_url` or a file's `file_data`.")
    return "\n".join(texts), files
