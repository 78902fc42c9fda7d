"""Takes a model's inline reasoning out of its text."""

_OPEN, _CLOSE = "<think>", "</think>"


class ReasoningFilter:
    """Drops `<think>` blocks and the blank space that opens a reply, wherever the chunks are split."""

    def __init__(self, *, mid_reply: bool) -> None:
        self._held = ""
        self._thinking = False
        self._started = mid_reply

    def feed(self, chunk: str) -> str:
        rest, visible = self._held + chunk, ""
        while True:
            tag = _CLOSE if self._thinking else _OPEN
            before, found, after = rest.partition(tag)
            if not found:
                break
            visible += "" if self._thinking else before
            rest, self._thinking = after, not self._thinking

        last_bracket = rest.rfind("<")
        self._held = rest[last_bracket:] if last_bracket >= 0 and tag.startswith(rest[last_bracket:]) else ""
        if not self._thinking:
            visible += rest.removesuffix(self._held)
        if not self._started:
            visible = visible.lstrip()
            self._started = bool(visible)
        return visible

    def flush(self) -> str:
        """What looked like the start of a tag, and was not."""
        return "" if self._thinking else self._held
