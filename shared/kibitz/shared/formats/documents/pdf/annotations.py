"""A form's values and the addresses of links, which a PDF keeps apart from the text that they belong to."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from pypdf.generic import DictionaryObject, StreamObject, is_null_or_none

from kibitz.shared.formats.documents.pdf.page import Box, Font, Page, Span, Word, spans_of
from kibitz.shared.formats.documents.pdf.ruled import grids_of

_HIDDEN = 0b100010
_PASSWORD_OR_PUSH_BUTTON = 1 << 13 | 1 << 16
_FIELD_SIZE = 10
_BLANK = "_.…"


class _Field(NamedTuple):
    box: Box
    name: str
    value: str
    is_choice: bool


def annotated_spans(page: Page, words: list[Word], source: Any) -> list[Span]:
    annotations = list(_shown(source, page))
    _add_addresses(words, annotations)
    fields = [field for box, each in annotations if (field := _field(box, each))]
    for field in fields:
        for word in words:
            if word.text.endswith(("__", "..", "…")) and _is_beside(word, field.box) and word.right > field.box.left:
                word.text = word.text.rstrip(_BLANK)
                word.right = max(word.left, field.box.left)
    spans = spans_of([word for word in words if word.text], page.down)
    grids = grids_of(page) if fields else []
    labels = list(spans)
    for field in fields:
        left, top, _, bottom = field.box
        alone = Span([Word(field.value, left + 2, left + 4, min(top + 12, bottom - 2), _FIELD_SIZE, Font())])
        alone.is_field = True
        if any(grid.holds(alone) for grid in grids) and not field.is_choice:
            spans.append(alone)  # Its row and column label it.
        elif label := _label(field, labels):
            labels.remove(label)
            _fill(label, field)
        elif field.value:
            alone.words[0].text = f"{field.value} {field.name}" if field.is_choice else f"{field.name}: {field.value}"
            spans.append(alone)
    return [span for span in spans if span.text]


def _shown(source: Any, page: Page) -> Iterator[tuple[Box, Any]]:
    for reference in source.annotations or ():
        each: Any = reference.get_object()
        corners = _entry(each, "/Rect", ()) if isinstance(each, DictionaryObject) else ()
        if len(corners) == 4 and not _entry(each, "/F", 0) & _HIDDEN:
            yield page.frame.box(*(float(number.get_object()) for number in corners)), each


def _entry(annotation: Any, key: str, default: Any = None) -> Any:
    """A widget inherits from its field."""
    value = annotation.get_inherited(key)
    return default if is_null_or_none(value) else value.get_object()


def _add_addresses(words: list[Word], annotations: list[tuple[Box, Any]]) -> None:
    links = [
        (box, str(action["/URI"]))
        for box, each in annotations
        if isinstance(action := _entry(each, "/A"), DictionaryObject) and "/URI" in action
    ]
    for (box, address), (_, following) in zip(links, [*links[1:], (None, "")], strict=False):
        if address.startswith("http") and address != following:  # A link of two lines comes twice.
            linked = [
                word for word in words if _is_beside(word, box) and box.left < word.left + word.size / 3 < box.right
            ]
            if linked and not any("/" in word.text and word.text.strip("<>().,") in address for word in linked):
                linked[-1].text += f" ({address})"


def _field(box: Box, widget: Any) -> _Field | None:
    kind = _entry(widget, "/FT")
    if kind not in ("/Tx", "/Ch", "/Btn") or _entry(widget, "/Ff", 0) & _PASSWORD_OR_PUSH_BUTTON:
        return None
    name, value = str(_entry(widget, "/TU") or _entry(widget, "/T", "")), _entry(widget, "/V", "")
    if kind == "/Btn":
        return _Field(box, name, "☐" if _entry(widget, "/AS", value) in ("/Off", "") else "☒", is_choice=True)
    if isinstance(value, StreamObject):
        value = value.get_data().decode(errors="ignore")
    options = (option.get_object() for option in _entry(widget, "/Opt", ()))
    shown = {option[0]: option[-1] for option in options if isinstance(option, list)}
    values = (str(shown.get(each, each)) for each in (value if isinstance(value, list) else [value]))
    return _Field(box, name, " ".join(", ".join(values).split()), is_choice=False)


def _is_beside(text: Word | Span, box: Box) -> bool:
    return box.top < text.baseline - text.size / 3 < box.bottom


def _label(field: _Field, labels: list[Span]) -> Span | None:
    """The nearest text: before or above a field, and on either side of a box to tick."""
    box = field.box
    near: list[tuple[float, Span]] = []
    for span in labels:
        if _is_beside(span, box):
            if span.left < box.left:
                # Labels in a column end far from their fields.
                near.append((max(box.left - span.right, 0) * (2 if field.is_choice else 0.05), span))
            elif field.is_choice:
                near.append((span.left - box.right, span))
        elif 0 <= box.top - span.middle < 2 * span.size and abs(span.left - box.left) < span.size:
            near.append(((box.top - span.baseline) * (9 if field.is_choice else 1), span))
    return min(near, key=lambda each: each[0])[1] if near else None


def _fill(label: Span, field: _Field) -> None:
    label.is_field = True
    if field.is_choice:
        label.words[0].text = f"{field.value} {label.words[0].text}"
    elif field.value:
        last = label.words[-1]
        last.text += f"{':' * last.text[-1].isalnum()} {field.value}"
