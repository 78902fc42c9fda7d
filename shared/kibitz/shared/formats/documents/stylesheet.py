"""What a page's own CSS says about whether an element is seen."""

import re
from collections.abc import Iterable, Iterator

Style = dict[str, bool]
"""Whether each property that can hide an element does."""

_ZERO = r"0*\.?0+[a-z%]*"
_OFF_SCREEN = r"-\d{4,}[a-z]*|-\d{3}r?em"
_HIDING_VALUES = {
    "display": "none",
    "visibility": "hidden|collapse",
    "content-visibility": "hidden",
    "mso-hide": "all",
    "color": "transparent",
    "overflow": "hidden|clip",
    **dict.fromkeys(("opacity", "font-size", "height", "max-height", "width", "max-width"), _ZERO),
    **dict.fromkeys(("left", "top", "text-indent", "margin-left"), _OFF_SCREEN),
}
_HIDES = {name: re.compile(values) for name, values in _HIDING_VALUES.items()}
INHERITED = ("visibility", "font-size", "color")
"""These hide text only until an inner element sets them again."""
_MOTION = ("animation", "transition", "transform")
_SIZES = ("height", "max-height", "width", "max-width")

MAY_HIDE = re.compile(r"<style|style\s*=|(?<!aria-)(?<!type=.)hidden|hide|d-none", re.IGNORECASE)

_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.DOTALL)
_BLOCK = re.compile(r"([^{}]*)([{}]|\Z)")
_COMBINATOR = re.compile(r"[\s>+~]+")
_COMPOUND = re.compile(r"[.#]?[\w-]+(?:[.#][\w-]+)*")
_NAME = re.compile(r"[.#]?[\w-]+")
_RULES_A_NAME = 20


def read_style(declarations: str) -> Style:
    pairs = (declaration.partition(":") for declaration in _COMMENT.sub("", declarations).lower().split(";"))
    values = {name.strip(): value.partition("!")[0].strip() for name, _, value in pairs}
    style = {name: bool(_HIDES[name].fullmatch(value[:20])) for name, value in values.items() if name in _HIDES}
    if "font" in values:
        style.setdefault("font-size", bool(_HIDES["font-size"].fullmatch(re.split("[/ ]", values["font"][:20])[0])))
    if "text" in (values.get("background-clip"), values.get("-webkit-background-clip")):
        style["color"] = False  # The letters show the background.
    if style.get("opacity") and any(name.startswith(_MOTION) for name in values):
        style["opacity"] = False  # It fades in.
    return style


def removes(style: Style) -> bool:
    """Whether nothing inside the element can be seen."""
    hiding = {name for name, hides in style.items() if hides}
    return bool(hiding - {*INHERITED, *_SIZES, "overflow"}) or ("overflow" in hiding and not hiding.isdisjoint(_SIZES))


class Stylesheet:
    """The rules with selectors of tags, classes and ids. A name is one of those: `p`, `.note` or `#top`."""

    def __init__(self, css: str) -> None:
        self._rules: dict[str, list[tuple[set[str], set[str], Style]]] = {}
        self._shown_at_times: dict[str, set[str]] = {}
        for selector, style, is_conditional in _rules(css):
            *outer, subject = _COMBINATOR.split(selector)
            own = _NAME.findall(re.split(r"[:\[]", subject)[0])
            if not own or "::" in subject or subject.endswith((":before", ":after")):
                continue
            is_plain = not is_conditional and all(map(_COMPOUND.fullmatch, (*outer, subject)))
            # `.open .answer` and `.tab.active` name a state that a script brings about.
            if not is_plain or outer or len(own) > 1:
                for name in own:
                    self._shown_at_times.setdefault(name, set()).update(key for key in style if not style[key])
            if is_plain and len(rules := self._rules.setdefault(own[-1], [])) < _RULES_A_NAME:
                rules.append((set(own), {name for part in outer for name in _NAME.findall(part)}, style))

    def style(self, names: list[str], around: dict[str, int]) -> Style:
        """For an element with these names, within elements that have those `around`. The tag comes first.

        A later name wins, so what shows a tag at times does not undo what hides a class.
        """
        style: Style = {}
        if self._rules.keys().isdisjoint(names):
            return style
        own = set(names)
        for name in names:
            for needed, outer, declared in self._rules.get(name, ()):
                if needed <= own and all(map(around.get, outer)):
                    style |= declared
            if name == names[0]:
                style |= self._shown(name, style)
        for name in names[1:]:
            style |= self._shown(name, style)
        return style

    def _shown(self, name: str, style: Style) -> Style:
        return {key: False for key in self._shown_at_times.get(name, ()) if key in style}


def _rules(css: str) -> Iterator[tuple[str, Style, bool]]:
    """Each selector with its style, and whether it holds only on some screens."""
    opened: list[str] = []
    for text, brace in _BLOCK.findall(_COMMENT.sub("", css)):
        if brace == "{":
            opened.append(text.rpartition(";")[2].strip())
        elif opened:
            selectors = opened.pop()
            if style := read_style(text):
                yield from ((each.strip(), style, _is_conditional(opened[-2:])) for each in selectors.split(","))


def _is_conditional(blocks: Iterable[str]) -> bool:
    return any(block not in ("@media screen", "@media all") and not block.startswith("@layer") for block in blocks)
