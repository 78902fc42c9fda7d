"""A column's values as JSON, the same from either database."""

from base64 import b64decode, b64encode
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any, NamedTuple

import numpy as np
import sqlalchemy as sa
from pgvector.sqlalchemy import HALFVEC, VECTOR

from kibitz.shared.platform.storable import storable


class Codec(NamedTuple):
    encode: Callable[[Any], object]
    decode: Callable[[Any], object]


def _text_of(content: bytes) -> str:
    return b64encode(content).decode()


def _bytes_of(text: str) -> bytes:
    return b64decode(text, validate=True)


def _vectors(number: str) -> Codec:
    """As the bytes that SQLite keeps in the same column."""
    return Codec(
        lambda vector: _text_of(np.asarray(vector, number).tobytes()),
        lambda text: np.frombuffer(_bytes_of(text), number).tolist(),
    )


def _time_text(time: datetime) -> str:
    """SQLite keeps no time zone, and its clock is UTC."""
    return time.replace(tzinfo=time.tzinfo or UTC).astimezone(UTC).isoformat()


_AS_IT_IS = Codec(lambda value: value, lambda value: value)
_CODECS: dict[type, Codec] = {
    sa.LargeBinary: Codec(_text_of, _bytes_of),
    HALFVEC: _vectors("<f2"),
    VECTOR: _vectors("<f4"),
    sa.DateTime: Codec(_time_text, datetime.fromisoformat),
}
# SQLite can hold a NUL in text, and PostgreSQL cannot.
_FOR_POSTGRES: dict[type, Codec] = {sa.String: Codec(str, storable)}


def codec_of(column: sa.Column[Any], dialect: str) -> Codec:
    """For values other than NULL."""
    codecs = _CODECS | _FOR_POSTGRES if dialect == "postgresql" else _CODECS
    return next((codec for kind, codec in codecs.items() if isinstance(column.type, kind)), _AS_IT_IS)
