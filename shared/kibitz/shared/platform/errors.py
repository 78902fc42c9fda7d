"""Errors that a person may read. They cross the bus whole, and say whether a retry can help."""

from typing import ClassVar, Self

from kibitz.contracts.stored.v1.turn_pb2 import Failure

_BY_CODE: dict[str, type["KibitzError"]] = {}


class KibitzError(Exception):
    """The message names the cause, and holds no secret."""

    code: ClassVar[str] = "internal"
    retryable: ClassVar[bool] = False
    retry_after: float = 0
    """Seconds until a person may try again, if that is known."""

    def __init_subclass__(cls) -> None:
        _BY_CODE.setdefault(cls.code, cls)

    def with_retry_after(self, seconds: float) -> Self:
        self.retry_after = seconds
        return self

    def to_failure(self) -> Failure:
        return Failure(code=self.code, message=str(self), retry_after_seconds=self.retry_after)

    @staticmethod
    def from_failure(failure: Failure) -> "KibitzError":
        return _BY_CODE.get(failure.code, InternalError)(failure.message).with_retry_after(failure.retry_after_seconds)


class InternalError(KibitzError):
    """A fault of ours. The log has the details."""


class InvalidInputError(KibitzError):
    code = "invalid_input"


class PersonalDetailsError(InvalidInputError):
    """Text for everyone repeats what may point to one person."""

    code = "personal_details"


class TooLargeError(KibitzError):
    code = "too_large"


class NotFoundError(KibitzError):
    code = "not_found"


class UnauthenticatedError(KibitzError):
    code = "invalid_api_key"


class ForbiddenError(KibitzError):
    code = "forbidden"


class RateLimitedError(KibitzError):
    code = "rate_limited"


class OverBudgetError(RateLimitedError):
    """The person has used up their tokens for the day."""

    code = "insufficient_quota"


class OverloadedError(KibitzError):
    """Too many turns are waiting. Only the sender should try again, for a retry of ours would add to the load."""

    code = "overloaded"


class LeaseLostError(KibitzError):
    """The turn has ended, or another worker has it now."""

    code = "lease_lost"


class UnavailableError(KibitzError):
    """A service, the bus or the database is not there at the moment."""

    code = "unavailable"
    retryable = True


class UnwritableError(UnavailableError):
    """The database is full or read-only. That lasts until its owner acts, so no caller waits for it."""

    code = "database_unwritable"


class UnconfirmedError(KibitzError):
    """The work is recorded, and goes on in the background."""

    code = "unconfirmed"


class DeadlineError(KibitzError):
    code = "deadline_exceeded"


class ModelError(KibitzError):
    """The model answered, and the answer is of no use."""

    code = "model_error"


class ModelUnavailableError(ModelError):
    """The model is down, too slow, or refuses us. The model client has already retried."""

    code = "model_unavailable"


class ModelCappedError(ModelUnavailableError):
    """The model is not called, for a daily limit is reached."""

    code = "model_capped"
