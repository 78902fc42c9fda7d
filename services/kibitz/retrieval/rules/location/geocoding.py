"""Looks up places that the catalog's own addresses do not show."""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from contextvars import ContextVar
from typing import Literal, TypeVar

from pydantic import AliasPath, BaseModel, Field

from kibitz.retrieval.rules.location.geometry import Point
from kibitz.shared.agents.agent import GeocoderSpec
from kibitz.shared.platform.errors import KibitzError
from kibitz.shared.platform.workers.turn_steps import run_step
from kibitz.shared.web.geocoding import Geocoding, Lookup, nominatim_search

Result = TypeVar("Result")

_GOOGLE = "https://maps.googleapis.com"
_TIMEOUT_SECONDS = 3
_SECONDS_FOR_A_STEP = 5

_answers: ContextVar[dict[str, Point | Literal["unavailable"] | None]] = ContextVar("answers")


class GeocoderUnavailableError(Exception):
    pass


class _NotAskedError(Exception):
    def __init__(self, query: str) -> None:
        self.query = query


def geocoded(query: str) -> Point | None:
    """Only within `run_with_geocoder`."""
    if query not in _answers.get():
        raise _NotAskedError(query)
    if isinstance(answer := _answers.get()[query], str):
        raise GeocoderUnavailableError
    return answer


async def run_with_geocoder(step: Callable[[], Result], spec: GeocoderSpec, geocoding: Geocoding | None) -> Result:
    """Aborts a step that needs a lookup and reruns it with the answer, so that no thread waits on the network."""
    _answers.set({})
    answers, ask = _answers.get(), _ask_google if spec.provider == "google" else _ask_nominatim
    give_up_at = time.monotonic() + _SECONDS_FOR_A_STEP
    while True:
        try:
            return await run_step(step)
        except _NotAskedError as missing:
            query = missing.query
        answers[query] = "unavailable"
        if geocoding and (len(answers) == 1 or time.monotonic() < give_up_at):
            with suppress(KibitzError):
                answers[query] = await ask(geocoding, spec, query)


async def _ask_nominatim(geocoding: Geocoding, spec: GeocoderSpec, query: str) -> Point | None:
    lookup = nominatim_search(spec.url, {"q": query, "limit": "1"}, spec.requests_per_second)
    places = await geocoding.look_up(lookup, _TIMEOUT_SECONDS)
    return (float(places[0]["lat"]), float(places[0]["lon"])) if places else None


class _GooglePlace(BaseModel):
    lat: float = Field(validation_alias=AliasPath("geometry", "location", "lat"))
    lng: float = Field(validation_alias=AliasPath("geometry", "location", "lng"))


class _GoogleAnswer(BaseModel):
    status: Literal["OK", "ZERO_RESULTS"]
    results: list[_GooglePlace]


async def _ask_google(geocoding: Geocoding, spec: GeocoderSpec, query: str) -> Point | None:
    url = (spec.url or _GOOGLE).rstrip("/") + "/maps/api/geocode/json"
    asked = {"address": query, "key": os.environ.get(spec.api_key_variable, "")}
    lookup = Lookup(url, asked, spec.requests_per_second, _GoogleAnswer.model_validate, spec.api_key_variable)
    places = _GoogleAnswer.model_validate(await geocoding.look_up(lookup, _TIMEOUT_SECONDS)).results
    return (places[0].lat, places[0].lng) if places else None
