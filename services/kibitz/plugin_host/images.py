"""Detects an image's format from its bytes, since a model's server refuses one that is mislabelled."""

import re

_SIGNATURES = {"png": rb"\x89PNG\r\n", "jpeg": rb"\xff\xd8\xff", "gif": rb"GIF8[79]a", "webp": rb"(?s)RIFF.{4}WEBP"}


def image_format(content: bytes) -> str | None:
    return next((name for name, signature in _SIGNATURES.items() if re.match(signature, content)), None)


def image_file_name(stem: str, content: bytes) -> str | None:
    kind = image_format(content)
    return kind and f"{stem}.{kind.replace('jpeg', 'jpg')}"
