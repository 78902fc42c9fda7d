"""Says why a model server failed, and what to do about it."""

import re
from dataclasses import dataclass
from enum import Enum, auto

from kibitz.shared.errors import ModelError, ModelUnavailableError
from kibitz.shared.model.choice import Server

_OVERFLOW = re.compile(r"context[ _](length|size|window)|maximum context|prompt is too long", re.IGNORECASE)
_LONGEST_DETAIL = 200


class Remedy(Enum):
    NONE = auto()
    RETRY = auto()
    SHORTER_PROMPT = auto()
    SIMPLER_REQUEST = auto()


@dataclass
class AttemptError(Exception):
    """One request failed. It never leaves the client, which raises `error` once no remedy is left."""

    error: ModelError
    remedy: Remedy = Remedy.NONE
    retry_after: float = 0


def unreachable(server: Server) -> AttemptError:
    message = (
        f"The connection to the model server at {server.host} failed. Check that it runs, and {server.url_setting}."
    )
    return AttemptError(ModelUnavailableError(message), Remedy.RETRY)


def timed_out(server: Server, how: str, setting: str = "KIBITZ_MODEL_TIMEOUT") -> AttemptError:
    message = f"The model server at {server.host} timed out: it {how}. Choose a faster model, or raise {setting}."
    return AttemptError(ModelUnavailableError(message))


def unreadable(server: Server) -> AttemptError:
    message = (
        f"The server at {server.host} did not answer as a model server does. "
        f"Check {server.url_setting}, which usually ends in /v1."
    )
    return AttemptError(ModelUnavailableError(message))


def unfinished() -> AttemptError:
    message = "The model's reply was cut off: the stream ended with no finish reason. See the model server's log."
    return AttemptError(ModelError(message), Remedy.RETRY)


def reported(
    server: Server, model: str, status: int | None, code: str, detail: str, retry_after: float
) -> AttemptError:
    """An error that the server sent. One sent inside a stream has no status."""
    cause = ": ".join(filter(None, [f"HTTP {status}" if status else "", " ".join(detail.split())[:_LONGEST_DETAIL]]))
    remedy = Remedy.NONE
    if status in (401, 403):
        # Servers quote a part of the key in this answer.
        problem = f"refused the API key (HTTP {status}). Check {server.key_setting}."
    elif status == 402 or code == "insufficient_quota":
        problem = "says that the account is out of credit or quota. Check its billing."
    elif status == 404:
        problem = f"does not have the model {model!r} ({cause}). Check KIBITZ_MODEL, and that the URL ends in /v1."
    elif status == 413 or _OVERFLOW.search(f"{code} {detail}"):
        problem = "says that the prompt is too long. Set KIBITZ_MODEL_CONTEXT_TOKENS to the model's window."
        remedy = Remedy.SHORTER_PROMPT
    elif status == 429:
        problem, remedy = f"is limiting our rate ({cause}). Try again shortly.", Remedy.RETRY
    elif status in (400, 422, 501):
        problem = f"refused the request ({cause}). Check KIBITZ_MODEL and KIBITZ_MODEL_PROFILE."
        remedy = Remedy.SIMPLER_REQUEST
    else:
        problem = f"failed ({cause}). Try again, or see its log."
        remedy = Remedy.RETRY if status is None or status in (408, 409) or status >= 500 else Remedy.NONE
    return AttemptError(ModelUnavailableError(f"The model server at {server.host} {problem}"), remedy, retry_after)
