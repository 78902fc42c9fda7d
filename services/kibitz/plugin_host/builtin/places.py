"""Finds places near an address, in OpenStreetMap's data through Nominatim."""

from typing import Annotated, Any

from geopy.distance import great_circle
from pydantic import Field

from kibitz.shared.plugins import Context, Options, ToolError, tool

_NORTH, _EAST, _SOUTH, _WEST = 0, 90, 180, 270
_DETAILS = ("opening_hours", "phone", "website", "cuisine")


class PlacesOptions(Options):
    url: str = ""
    requests_per_second: float = Field(1, gt=0)
    results: int = Field(8, ge=1, le=40)


@tool
def places_nearby(
    what: Annotated[str, "A kind of place, or a name: pharmacy, cafe.", Field(min_length=1, max_length=200)],
    near: Annotated[str, "An address or a landmark, with its town.", Field(min_length=1, max_length=300)],
    options: PlacesOptions,
    context: Context,
    kilometres: Annotated[float, "How far to look.", Field(gt=0, le=50)] = 2,
) -> dict[str, Any]:
    """Find places near an address, nearest first."""
    centres = _look_up({"q": near, "limit": "1"}, options, context)
    if not centres:
        raise ToolError(f"No place called “{near}” was found. Ask the person for a fuller address.")
    centre = _point(centres[0])
    north, east, south, west = (
        great_circle(kilometres).destination(centre, way) for way in (_NORTH, _EAST, _SOUTH, _WEST)
    )
    box = f"{west.longitude},{north.latitude},{east.longitude},{south.latitude}"
    found = _look_up({"q": what, "viewbox": box, "bounded": "1", "extratags": "1", "limit": "40"}, options, context)
    places = sorted((_described(place, centre) for place in found), key=lambda place: place["kilometres"])
    return {
        "near": centres[0]["display_name"],
        "places": [place for place in places if place["kilometres"] <= kilometres][: options.results],
        "source": "© OpenStreetMap contributors",
    }


def _look_up(query: dict[str, str], options: PlacesOptions, context: Context) -> list[dict[str, Any]]:
    return context.nominatim(query | {"accept-language": context.language}, options.url, options.requests_per_second)


def _point(place: dict[str, Any]) -> tuple[float, float]:
    return float(place["lat"]), float(place["lon"])


def _described(place: dict[str, Any], centre: tuple[float, float]) -> dict[str, Any]:
    return {
        "name": place.get("name", ""),
        "address": place["display_name"],
        "kilometres": round(great_circle(centre, _point(place)).km, 2),
        **{key: value for key, value in (place.get("extratags") or {}).items() if key in _DETAILS},
    }
