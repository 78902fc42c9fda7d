"""What a completion request asks for. A long one is read in a worker, and only what a turn can use comes back."""

from dataclasses import dataclass, replace
from io import BytesIO
from typing import Self

from pydantic import ValidationError
from starlette.datastructures import Headers

from kibitz.gateway.http.errors import NOT_AN_OBJECT, described
from kibitz.gateway.http.openai.errands import is_errand
from kibitz.gateway.http.openai.parsing import parse_json
from kibitz.gateway.http.openai.request import Caller, CompletionRequest
from kibitz.gateway.http.openai.submission import ReadySubmission, Submission
from kibitz.gateway.http.openai.transcript import Transcript
from kibitz.shared.errors import InvalidInputError


@dataclass(frozen=True)
class Question:
    body: CompletionRequest
    caller: Caller
    subject: Transcript | Submission | ReadySubmission
    """An errand's transcript, or a turn's message."""

    @classmethod
    def of(cls, body: CompletionRequest, headers: Headers) -> Self:
        caller, transcript = Caller.of(body, headers), Transcript(body.messages)
        if is_errand(body, transcript, caller):
            return cls(body, caller, transcript)
        if body.wants_json:
            raise InvalidInputError("An agent replies in Markdown, so `response_format` must be `text`.")
        return cls(body, caller, Submission(body, transcript, caller))


def question_in(headers: Headers, content: BytesIO) -> Question:
    try:
        with content:
            body = CompletionRequest.model_validate(parse_json(content.getvalue()))
    except ValidationError as error:
        first = error.errors()[0]
        raise InvalidInputError(described(first["loc"], first["msg"])[0]) from None
    except (ValueError, RecursionError):
        raise InvalidInputError(NOT_AN_OBJECT) from None
    question = Question.of(body, headers)
    body.messages = []
    if isinstance(question.subject, Transcript):
        question.subject.keep_only_the_end()
        return question
    return replace(question, subject=ReadySubmission(question.subject))
