"""The words and rules that a page draws, from PDFium. Calls are made by the word, since each is slow."""

import ctypes
import math
import re
from bisect import bisect
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise, repeat
from typing import Any, NamedTuple

import pypdfium2
from pypdfium2 import raw

from kibitz.shared.formats.documents.blocks import raised
from kibitz.shared.formats.documents.pdf.page import Font, Frame, Page, Rule, Word

LINE_END_HYPHEN = "\x02"
"""As PDFium marks it."""
RULE_WIDTH = 3.0
# A page with more is a drawing.
_MAX_SEGMENTS = 20_000
_MAX_RULES = 400

_WORD = re.compile(rf"[^\s\0{LINE_END_HYPHEN}]+{LINE_END_HYPHEN}?")
_BOLD = re.compile(rb"bold|black|heavy|demi|-medi$|bx\d", re.IGNORECASE)
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})
_NARROW, _WIDE = set("fijlrtI.,:;/'()[]{}-"), set("abcdeghkmnopqsuvwxyzABCDEGHMNOPRSUW")

_USUAL_PITCH = 60
"""Of monospaced fonts, in hundredths of their size."""

Point = tuple[float, float]


class Fonts:
    """A document's fonts. Few say that they are monospaced, so the letters that they draw are measured."""

    def __init__(self) -> None:
        self._by_name: dict[bytes, Font] = {}
        self._widths: dict[Font, dict[str, int]] = {}

    def named(self, name: bytes) -> Font:
        if name not in self._by_name:
            self._by_name[name] = Font(is_bold=bool(_BOLD.search(name)))
        return self._by_name[name]

    def measure(self, font: Font, handle: Any, letters: set[str]) -> None:
        widths, found = self._widths.setdefault(font, {}), ctypes.c_float()
        for letter in letters - widths.keys():
            if letter in _NARROW or letter in _WIDE or (letter.isalpha() and letter >= "\u2e80"):
                raw.FPDFFont_GetGlyphWidth(handle, ord(letter), 100, found)
                # The Latin letters of a Chinese or Japanese font are all as wide, and are not code.
                widths[letter] = round(found.value) if letter.isascii() else 0
        is_even = len(set(widths.values())) == 1 and all(widths.values())
        # Highlighted code may draw only a few letters in a font.
        is_telling = any(
            width >= 50 if letter in _NARROW else width == _USUAL_PITCH for letter, width in widths.items()
        )
        font.is_monospaced, font.is_proportional = is_even and is_telling, bool(widths) and not is_even


def read_drawing(number: int, page: Any, text_page: Any, fonts: Fonts) -> tuple[Page, list[Word]]:
    reader = _WordReader(text_page.raw, fonts)
    across, down = _rules(page, reader.frame)
    pieces, across = _without_struck(reader.read(), across)
    words: list[Word] = []
    for piece in pieces:
        last = words[-1] if words and not piece.follows_space else None
        if last and (last.font, last.size, last.baseline) == (piece.font, piece.size, piece.baseline):
            last.text, last.left, last.right = last.text + piece.text, min(last.left, piece.left), piece.right
        else:
            words.append(piece)
    return Page(number, reader.frame, reader.frame.box(*page.get_bbox()), across, down), words


class _Style(NamedTuple):
    font: Font
    size: float
    baseline: float


class _WordReader:
    def __init__(self, handle: Any, fonts: Fonts) -> None:
        self._handle, self._fonts = handle, fonts
        count = raw.FPDFText_CountChars(handle)
        self._text = "".join(map(chr, map(raw.FPDFText_GetUnicode, repeat(handle), range(count))))
        self._matrix, self._rect = raw.FS_MATRIX(), raw.FS_RECTF()
        self._x, self._y = ctypes.c_double(), ctypes.c_double()
        self._styles: dict[bytes, _Style] = {}
        self._page_fonts: dict[bytes, Font] = {}
        self._places = [word.span() for word in _WORD.finditer(self._text)]
        turns = Counter(self._direction(start) for start, _ in self._places[:: len(self._places) // 20 + 1])
        self.frame = max(turns, key=turns.__getitem__, default=Frame())

    def read(self) -> list[Word]:
        words: list[Word] = []
        letters: dict[Font, tuple[int, set[str]]] = {}
        for place in self._places:
            for start, end, style in self._pieces(*place):
                word = self._word(start, end, style)
                word.follows_space = start == place[0]
                if words and _is_raised(word, words[-1]):
                    word.text = raised(word.text)
                words.append(word)
                letters.setdefault(style.font, (start, set()))[1].update(word.text)
        for font, (at, drawn) in letters.items():
            text_object = raw.FPDFText_GetTextObject(self._handle, at)
            if raw.FPDFTextObj_GetTextRenderMode(text_object) == raw.FPDF_TEXTRENDERMODE_INVISIBLE:
                font.is_proportional = True  # Text recognition lays letters of one width over a scan.
            else:
                self._fonts.measure(font, raw.FPDFTextObj_GetFont(text_object), drawn)
        return [word for word in words if word.text]

    def _pieces(self, start: int, end: int) -> Iterator[tuple[int, int, _Style]]:
        """As they were drawn: one may be raised, or struck out."""
        first = self._style(start)
        if first is self._style(end - 1):
            yield start, end, first
            return
        for at in range(start + 1, end):
            if (style := self._style(at)) is not first:
                yield start, at, first
                start, first = at, style
        yield start, end, first

    def _word(self, start: int, end: int, style: _Style) -> Word:
        (cos, sin), rect, text = self.frame, self._rect, self._text[start:end]
        edges: list[float] = []
        for at in (start, end - 1):
            raw.FPDFText_GetLooseCharBox(self._handle, at, rect)
            edges += (rect.left * cos, rect.right * cos) if cos else (rect.top * sin, rect.bottom * sin)
        if not text.isascii():  # A letter beyond the first 65,536 comes as two halves.
            text = text.translate(_LIGATURES).encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
        return Word(text, min(edges), max(edges), style.baseline, style.size, style.font)

    def _direction(self, at: int) -> Frame:
        raw.FPDFText_GetMatrix(self._handle, at, self._matrix)
        turns = round(math.atan2(self._matrix.b, self._matrix.a) / (math.pi / 2))
        return (Frame(1, 0), Frame(0, 1), Frame(-1, 0), Frame(0, -1))[turns % 4]

    def _style(self, at: int) -> _Style:
        text_object = raw.FPDFText_GetTextObject(self._handle, at)
        if (style := self._styles.get(address := bytes(text_object))) is None:
            raw.FPDFText_GetMatrix(self._handle, at, self._matrix)
            raw.FPDFText_GetCharOrigin(self._handle, at, self._x, self._y)
            size = abs(raw.FPDFText_GetFontSize(self._handle, at)) * math.hypot(self._matrix.c, self._matrix.d)
            baseline = self.frame.point(self._x.value, self._y.value)[1]
            font = self._font(raw.FPDFTextObj_GetFont(text_object))
            style = self._styles[address] = _Style(font, max(round(size, 1), 1), round(baseline, 1))
        return style

    def _font(self, handle: Any) -> Font:
        if (address := bytes(handle)) not in self._page_fonts:
            raw.FPDFFont_GetBaseFontName(handle, name := ctypes.create_string_buffer(256), len(name))
            self._page_fonts[address] = self._fonts.named(name.value or address)
        return self._page_fonts[address]


def _is_raised(word: Word, before: Word) -> bool:
    is_above = 0.2 * before.size < before.baseline - word.baseline < 0.6 * before.size
    return is_above and word.size < before.size and abs(word.left - before.right) < before.size / 4


def _rules(page: Any, frame: Frame) -> tuple[list[Rule], list[Rule]]:
    across: list[Rule] = []
    down: list[Rule] = []
    objects = (raw.FPDFPage_GetObject(page, at) for at in range(raw.FPDFPage_CountObjects(page)))
    segments = 0
    for path, matrix in _paths(objects, pypdfium2.PdfMatrix()):
        if (segments := segments + raw.FPDFPath_CountSegments(path)) > _MAX_SEGMENTS:
            return [], []
        for start, end in _lines(path, matrix):
            left, top, right, bottom = frame.box(*start, *end)
            if bottom - top <= RULE_WIDTH < right - left:
                across.append(Rule((top + bottom) / 2, left, right))
            elif right - left <= RULE_WIDTH < bottom - top:
                down.append(Rule((left + right) / 2, top, bottom))
    across, down = _joined(across), _joined(down)
    return (across, down) if max(len(across), len(down)) <= _MAX_RULES else ([], [])


def _paths(objects: Iterator[Any], outer: Any) -> Iterator[tuple[Any, Any]]:
    for each in objects:
        if (kind := raw.FPDFPageObj_GetType(each)) in (raw.FPDF_PAGEOBJ_PATH, raw.FPDF_PAGEOBJ_FORM):
            raw.FPDFPageObj_GetMatrix(each, own := raw.FS_MATRIX())
            matrix = pypdfium2.PdfMatrix.from_raw(own).multiply(outer)
            if kind == raw.FPDF_PAGEOBJ_PATH:
                yield each, matrix
            else:
                inner = (raw.FPDFFormObj_GetObject(each, at) for at in range(raw.FPDFFormObj_CountObjects(each)))
                yield from _paths(inner, matrix)


def _lines(path: Any, matrix: Any) -> Iterator[tuple[Point, Point]]:
    """Each stroke; or the corners of each filled shape, since many programs draw a rule as a thin box."""
    raw.FPDFPath_GetDrawMode(path, ctypes.c_int(), is_stroked := ctypes.c_int())
    shapes: list[list[Point]] = []
    x, y = ctypes.c_float(), ctypes.c_float()
    for at in range(raw.FPDFPath_CountSegments(path)):
        raw.FPDFPathSegment_GetPoint(segment := raw.FPDFPath_GetPathSegment(path, at), x, y)
        if not shapes or raw.FPDFPathSegment_GetType(segment) != raw.FPDF_SEGMENT_LINETO:
            shapes.append([])
        shapes[-1].append(matrix.on_point(x.value, y.value))
    for points in shapes:
        if is_stroked.value:
            yield from pairwise(points)
        else:
            xs, ys = zip(*points, strict=True)
            yield (min(xs), min(ys)), (max(xs), max(ys))


def _joined(rules: list[Rule]) -> list[Rule]:
    """Borders are drawn cell by cell."""
    aligned: list[Rule] = []
    for rule in sorted(rules):
        is_aligned = aligned and rule.at - aligned[-1].at <= RULE_WIDTH
        aligned.append(rule._replace(at=aligned[-1].at) if is_aligned else rule)
    joined: list[Rule] = []
    for rule in sorted(aligned):
        if joined and rule.at == joined[-1].at and rule.start - joined[-1].end <= RULE_WIDTH:
            joined[-1] = joined[-1]._replace(end=max(rule.end, joined[-1].end))
        else:
            joined.append(rule)
    return joined


def _without_struck(words: list[Word], across: list[Rule]) -> tuple[list[Word], list[Rule]]:
    """A rule strikes words out if it runs through their middle, and no further than they do."""
    heights = [rule.at for rule in across]
    crossed: dict[Rule, list[Word]] = {}
    for word in words if across else ():
        low, high = (bisect(heights, word.baseline - share * word.size) for share in (0.45, 0.15))
        for rule in across[low:high]:
            if rule.start - word.size / 3 < word.left and word.right < rule.end + word.size / 3:
                crossed.setdefault(rule, []).append(word)
    strikes = {
        rule: hit
        for rule, hit in crossed.items()
        if hit[0].left - hit[0].size < rule.start and rule.end < hit[-1].right + hit[-1].size
    }
    struck = {word for hit in strikes.values() for word in hit}
    for before, word in pairwise(words if struck else ()):
        if before in struck and abs(word.baseline - before.baseline) < 1:
            word.left = before.left  # The gap would look like one between columns.
            word.follows_space |= before.follows_space
    return [word for word in words if word not in struck], [rule for rule in across if rule not in strikes]
