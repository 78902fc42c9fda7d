"""The heaviest input of each kind that the limits allow, sent by one person from several threads at once."""

import base64
import io
import json
import random
import string
import uuid
import zipfile
from collections.abc import Callable
from functools import cache
from typing import Any

import docx
import httpx2 as httpx
import pypdf
from pypdf.generic import ContentStream, DictionaryObject, NameObject

from kibitz.shared.agents.turns.submission import MAX_FILE_BYTES, MAX_MESSAGE_CHARACTERS, MAX_RECORDED_MESSAGES
from kibitz.shared.formats.documents.document import MAX_PAGES

Send = Callable[[httpx.Client], None]
_USER = "heavy"


@cache
def _prose(characters: int) -> str:
    """Made-up words, so that no cache of stems or vectors helps."""
    chance = random.Random(characters)
    words = ["".join(chance.choices(string.ascii_lowercase, k=chance.randint(3, 9))) for _ in range(50_000)]
    lines = (" ".join(chance.choices(words, k=40)) + ".\n\n" for _ in range(characters // 250))
    return "".join(lines)[:characters]


def _message() -> str:
    start = random.randrange(10**6)
    return _prose(10**6 + MAX_MESSAGE_CHARACTERS)[start : start + MAX_MESSAGE_CHARACTERS]


def _post(http: httpx.Client, path: str, **request: Any) -> Any:
    response = http.post(path, **request)
    response.raise_for_status()
    return response.json()


def _turn(http: httpx.Client, agent: str, chat: str, text: str, files: list[str] | None = None) -> None:
    _post(
        http,
        "/v1/turns",
        json={"agent": agent, "user": _USER, "conversation": chat, "text": text, "files": files or []},
    )


def _attaching(suffix: str, content: bytes, count: int = 1) -> Send:
    def send(http: httpx.Client) -> None:
        form = {"agent": "pal", "user": _USER, "conversation": uuid.uuid4().hex}
        files = [_post(http, "/v1/files", data=form, files={"file": (f"{n}{suffix}", content)}) for n in range(count)]
        _turn(http, "pal", form["conversation"], "What does it say about the warranty?", [file["id"] for file in files])
        _turn(http, "pal", form["conversation"], "hello")

    return send


def _word_file(paragraphs: int) -> bytes:
    docx.Document().save(blank := io.BytesIO())
    body = "".join(f"<w:p><w:r><w:t>Paragraph {number} of it.</w:t></w:r></w:p>" for number in range(paragraphs))
    with zipfile.ZipFile(blank) as old, zipfile.ZipFile(full := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b"<w:body>", f"<w:body>{body}".encode()))
    return full.getvalue()


def _pdf() -> bytes:
    writer, line = pypdf.PdfWriter(), _prose(1000)[:60].replace("\n", " ")
    font = DictionaryObject(
        {NameObject("/Subtype"): NameObject("/Type1"), NameObject("/BaseFont"): NameObject("/Times")}
    )
    fonts = DictionaryObject({NameObject("/Font"): DictionaryObject({NameObject("/F1"): font})})
    for _ in range(MAX_PAGES):
        page, stream = writer.add_blank_page(595, 842), ContentStream(None, writer)
        page[NameObject("/Resources")] = fonts
        stream.set_data(f"BT /F1 12 Tf 14 TL 50 800 Td {f'({line}) Tj T* ' * 50} ET".encode())
        page.replace_contents(stream)
    writer.write(content := io.BytesIO())
    return content.getvalue()


def _batch() -> Send:
    messages = [{"id": str(n), "user": f"u{n % 9}", "text": _message()} for n in range(MAX_RECORDED_MESSAGES)]
    body = json.dumps({"agent": "demo", "messages": messages}).encode()
    return lambda http: _post(http, f"/v1/channels/{uuid.uuid4().hex}/messages", content=body, headers=_JSON)


def _history() -> Send:
    said = [{"role": ("user", "assistant")[n % 2], "content": _message()[:600]} for n in range(99_999)]
    body = json.dumps({"model": "pal", "user": _USER, "messages": said}).encode()
    return lambda http: _post(http, "/v1/chat/completions", content=body, headers=_JSON)


def _enclosures() -> Send:
    encoded = base64.b64encode(random.randbytes(23 * 2**20)).decode()
    parts = [{"type": "file", "file": {"filename": f"{n}.bin", "file_data": encoded}} for n in range(2)]
    body = json.dumps({"model": "pal", "user": _USER, "messages": [{"role": "user", "content": parts}]}).encode()
    return lambda http: _post(http, "/v1/chat/completions", content=body, headers=_JSON)


def _slow_markup(http: httpx.Client) -> None:
    text = random.choice(["[![", "*a **b ", "$x^{", "> - "]) * MAX_MESSAGE_CHARACTERS
    message = {"agent": "parrot", "chat": uuid.uuid4().hex, "id": "m", "text": text[:MAX_MESSAGE_CHARACTERS]}
    http.post("/web/messages", json=message).raise_for_status()


def _searches(http: httpx.Client) -> None:
    _post(http, "/v1/agents/demo/search", json={"query": _message()[:2000], "k": 1000})


_JSON = {"Content-Type": "application/json"}

KINDS: dict[str, tuple[int, Callable[[], Send]]] = {
    "Word files of 30,000 paragraphs": (6, lambda: _attaching(".docx", _word_file(30_000))),
    "Word files of 1,500,000 paragraphs": (6, lambda: _attaching(".docx", _word_file(1_500_000))),
    "PDFs of 3,000 pages": (6, lambda: _attaching(".pdf", _pdf())),
    "Ten text files of 9 MB in a message": (1, lambda: _attaching(".txt", _prose(9_000_000).encode(), 10)),
    "Files of 25 MiB that are no documents": (6, lambda: _attaching(".bin", random.randbytes(MAX_FILE_BYTES))),
    "Batches of 1,000 longest messages": (7, _batch),
    "Longest messages to a catalog agent": (6, lambda: lambda http: _turn(http, "demo", uuid.uuid4().hex, _message())),
    "Replies that are slow to render": (6, lambda: _slow_markup),
    "Longest searches": (6, lambda: _searches),
    "OpenAI histories of 100,000 messages": (2, _history),
    "OpenAI messages with 46 MiB of files": (2, _enclosures),
}
"""How many are sent at once, and what prepares the sending."""
