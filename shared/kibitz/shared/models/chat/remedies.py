"""Finds the change to a profile that may get a failed request through, from what the server said."""

import re
from collections.abc import Callable
from typing import NamedTuple

from kibitz.shared.models.chat.context_window import SHORTEST_MESSAGE, prompt_tokens, tool_tokens
from kibitz.shared.models.chat.failures import AttemptError, Refusal
from kibitz.shared.models.chat.messages import ModelRequest
from kibitz.shared.models.chat.profiles import ProfileFields

_STATED_WINDOW = re.compile(
    r"(?:context (?:length|size|window)(?: is| of)?(?: only)?|limit(?: of)?|allowed)\W{1,3}(\d{3,9})\b"
    r"|\b(\d{3,9}) maximum",
    re.IGNORECASE,
)
_LENGTH_PARAMETER = r"max_?(completion_|output_?)?tokens"
_NO_SIGHT = (
    r"image input is not|support image|not a multimodal|image_url\W+(is \w+ supported|expected\W+text)"
    r"|content must be a string"
)
NO_TOOLS = r"support tool|tool\w*( \w+)? (is|are) not (supported|enabled)|enable-auto-tool"
_TAKEN_BY_ALL = ("image/png", "image/jpeg")
_MOST_REASONING_TOKENS = 32_000


class Remedy(NamedTuple):
    change: ProfileFields
    learned: ProfileFields
    """What holds for the model from now on, if the change works."""


def remedy_for(failure: AttemptError, request: ModelRequest) -> Remedy | None:
    if failure.needs_room:
        return _more_room_to_reason(request)
    if (refusal := failure.refusal) is None:
        return None
    # llama.cpp refuses long prompts and images with 500.
    rules = [_window, _images] if refusal.is_passing else _RULES
    remedy = next(filter(None, (rule(refusal, request) for rule in rules)), None)
    # A busy server's words say nothing of the model, unless they state a limit.
    return _once(**remedy.change) if remedy and refusal.is_passing and not _stated_window(refusal) else remedy


def _lasting(**change: object) -> Remedy:
    return Remedy(change, change)


def _once(**change: object) -> Remedy:
    return Remedy(change, {})


def _says(refusal: Refusal, pattern: str) -> bool:
    return bool(re.search(pattern, f"'{refusal.parameter}' {refusal.reason}", re.IGNORECASE))


def _more_room_to_reason(request: ModelRequest) -> Remedy | None:
    profile = request.profile
    roomier = profile.model_copy(update={"reasoning_tokens": _MOST_REASONING_TOKENS})
    helps = roomier.output_tokens(0) > request.output_tokens
    return _lasting(reasoning_tokens=_MOST_REASONING_TOKENS) if helps else None


def _stated_window(refusal: Refusal) -> int:
    match = _STATED_WINDOW.search(refusal.reason) if refusal.is_overflow else None
    return int(match[1] or match[2]) if match else 0


def _window(refusal: Refusal, request: ModelRequest) -> Remedy | None:
    stated, is_body_too_large = _stated_window(refusal), refusal.status == 413 and not request.has_images
    if not (stated or is_body_too_large or (refusal.is_overflow and not _says(refusal, _LENGTH_PARAMETER))):
        return None
    asked = prompt_tokens(request.messages) + tool_tokens(request.tools) + request.output_tokens
    if 0 < stated < asked:
        return _lasting(context_tokens=stated)
    # The server names no size, or it counts more tokens in this prompt than were estimated.
    change = {"spare_tokens": max((asked - request.fixed_tokens) // 2, 2 * SHORTEST_MESSAGE)}
    if stated:
        return Remedy(change, {"context_tokens": min(stated, request.profile.context_tokens)})
    return Remedy(change, change if refusal.is_overflow and not request.has_images else {})


def _api(refusal: Refusal, request: ModelRequest) -> Remedy | None:
    if request.profile.api == "responses":
        return _lasting(api="chat") if refusal.status in (404, 405) else None
    return _lasting(api="responses") if _says(refusal, r"v1/responses|responses api") else None


def _images(refusal: Refusal, request: ModelRequest) -> Remedy | None:
    """One person's broken image must not switch images off for everyone."""
    if not request.has_images:
        return None
    kinds = (image.media_type for message in request.messages for image in message.images)
    if _says(refusal, _NO_SIGHT):
        return _lasting(sees_images=False) if all(it in _TAKEN_BY_ALL for it in kinds) else _once(sees_images=False)
    return _once(sees_images=False) if refusal.status == 413 or _says(refusal, "image") else None


def _length(refusal: Refusal, request: ModelRequest) -> Remedy | None:
    if not _says(refusal, _LENGTH_PARAMETER):
        return None
    if _says(refusal, r"too large|range|less than|greater than|at most|exceed|maximum"):
        named = (int(digits) for digits in re.findall(r"\b\d{4,9}\b", refusal.reason))
        allowed = (number for number in named if number < request.output_tokens)
        return _lasting(max_output_tokens=max(allowed, default=request.output_tokens // 2))
    is_old = request.profile.length_parameter == "max_tokens"
    return _lasting(length_parameter="max_completion_tokens" if is_old else "max_tokens")


def _parameter(refusal: Refusal, request: ModelRequest) -> Remedy | None:
    sent = {
        "temperature": request.temperature is not None and _says(refusal, r"\btemperature\b"),
        "stream_options": _says(refusal, r"stream_options|include_usage"),
        "include": _says(refusal, r"'include'|encrypted[ _]content"),
    }
    names = [name for name, is_named in sent.items() if is_named and name not in request.profile.omitted]
    return _lasting(omitted=names) if names else None


def _json_mode(refusal: Refusal, request: ModelRequest) -> Remedy | None:
    is_named = _says(refusal, r"response.format|text\.format|schema|json_object")
    return _lasting(json_mode=mode) if is_named and (mode := _simpler_json(request)) else None


def _simpler_json(request: ModelRequest) -> str | None:
    return {"schema": "object", "object": "prompt"}.get(request.profile.json_mode) if request.shape else None


def _tool_choice(refusal: Refusal, request: ModelRequest) -> Remedy | None:
    if not (request.tool_choice and _says(refusal, "tool_choice")):
        return None
    return _lasting(omitted=["tool_choice" if request.tool_choice in ("auto", "none") else "forced tool"])


def _history(refusal: Refusal, request: ModelRequest) -> Remedy | None:
    if _says(refusal, r"\buser\W+after\W+(role\W+)?tool"):
        return _lasting(user_may_follow_tool=False)
    if _says(refusal, r"reasoning_content.*(passed back|missing)"):
        return _lasting(needs_reasoning_content=True)
    if any(message.reasoning for message in request.messages) and _says(refusal, r"reasoning(?!.effort)|extra_content"):
        return _lasting(omitted=["returned reasoning"])
    return None


def _effort(refusal: Refusal, request: ModelRequest) -> Remedy | None:
    effort = request.profile.reasoning_effort
    if not (effort and _says(refusal, "reasoning|thinking")):
        return None
    return _lasting(reasoning_effort="low" if effort == "none" else None)


def _tools(refusal: Refusal, request: ModelRequest) -> Remedy | None:
    is_named = _says(refusal, NO_TOOLS)
    return _lasting(omitted=["optional tools"]) if is_named and _needs_no_tools(request) else None


def _needs_no_tools(request: ModelRequest) -> bool:
    return bool(request.tools) and all(tool.is_optional for tool in request.tools)


def _guess(refusal: Refusal, request: ModelRequest) -> Remedy | None:
    """For a refusal that names nothing above: leaves out, of this call alone, what it can do without."""
    if refusal.status not in (400, 422, 501):
        return None
    if request.has_images:
        return _once(sees_images=False)
    if _needs_no_tools(request):
        return _once(omitted=["optional tools"])
    return _once(json_mode=mode) if (mode := _simpler_json(request)) else None


_RULES: list[Callable[[Refusal, ModelRequest], Remedy | None]] = [
    *(_window, _api, _images, _length, _parameter),
    *(_json_mode, _tool_choice, _history, _effort, _tools, _guess),
]
