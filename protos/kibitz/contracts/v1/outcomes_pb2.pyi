from google.protobuf import empty_pb2 as _empty_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Rating(_message.Message):
    __slots__ = ("turn_id", "user", "rating", "comment")
    TURN_ID_FIELD_NUMBER: _ClassVar[int]
    USER_FIELD_NUMBER: _ClassVar[int]
    RATING_FIELD_NUMBER: _ClassVar[int]
    COMMENT_FIELD_NUMBER: _ClassVar[int]
    turn_id: str
    user: str
    rating: int
    comment: str
    def __init__(self, turn_id: _Optional[str] = ..., user: _Optional[str] = ..., rating: _Optional[int] = ..., comment: _Optional[str] = ...) -> None: ...

class Click(_message.Message):
    __slots__ = ("turn_id", "user", "kind", "target")
    TURN_ID_FIELD_NUMBER: _ClassVar[int]
    USER_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    TARGET_FIELD_NUMBER: _ClassVar[int]
    turn_id: str
    user: str
    kind: str
    target: str
    def __init__(self, turn_id: _Optional[str] = ..., user: _Optional[str] = ..., kind: _Optional[str] = ..., target: _Optional[str] = ...) -> None: ...

class TotalsRequest(_message.Message):
    __slots__ = ("first_day", "last_day", "agent")
    FIRST_DAY_FIELD_NUMBER: _ClassVar[int]
    LAST_DAY_FIELD_NUMBER: _ClassVar[int]
    AGENT_FIELD_NUMBER: _ClassVar[int]
    first_day: int
    last_day: int
    agent: str
    def __init__(self, first_day: _Optional[int] = ..., last_day: _Optional[int] = ..., agent: _Optional[str] = ...) -> None: ...

class Totals(_message.Message):
    __slots__ = ("days",)
    DAYS_FIELD_NUMBER: _ClassVar[int]
    days: _containers.RepeatedCompositeFieldContainer[DayTotals]
    def __init__(self, days: _Optional[_Iterable[_Union[DayTotals, _Mapping]]] = ...) -> None: ...

class DayTotals(_message.Message):
    __slots__ = ("day", "agent", "counts", "spending")
    class CountsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: int
        def __init__(self, key: _Optional[str] = ..., value: _Optional[int] = ...) -> None: ...
    class SpendingEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: ModelSpending
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[ModelSpending, _Mapping]] = ...) -> None: ...
    DAY_FIELD_NUMBER: _ClassVar[int]
    AGENT_FIELD_NUMBER: _ClassVar[int]
    COUNTS_FIELD_NUMBER: _ClassVar[int]
    SPENDING_FIELD_NUMBER: _ClassVar[int]
    day: int
    agent: str
    counts: _containers.ScalarMap[str, int]
    spending: _containers.MessageMap[str, ModelSpending]
    def __init__(self, day: _Optional[int] = ..., agent: _Optional[str] = ..., counts: _Optional[_Mapping[str, int]] = ..., spending: _Optional[_Mapping[str, ModelSpending]] = ...) -> None: ...

class ModelSpending(_message.Message):
    __slots__ = ("model_calls", "input_tokens", "output_tokens")
    MODEL_CALLS_FIELD_NUMBER: _ClassVar[int]
    INPUT_TOKENS_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_TOKENS_FIELD_NUMBER: _ClassVar[int]
    model_calls: int
    input_tokens: int
    output_tokens: int
    def __init__(self, model_calls: _Optional[int] = ..., input_tokens: _Optional[int] = ..., output_tokens: _Optional[int] = ...) -> None: ...
