"""The `location` merger and status: how a new place joins the last one, and whether it is covered."""

from collections.abc import Sequence
from contextlib import suppress

from kibitz.retrieval.rules.location.geocoding import GeocoderUnavailableError
from kibitz.retrieval.rules.location.locator import Location, Locator
from kibitz.shared.extensions import Catalog, ConstraintMerger, ConstraintStatus, Status
from kibitz.shared.language.loader import language_data

_MOST_NAMED_IN_A_REFUSAL = 6


def location_reply(name: str, language: str, **parts: str) -> str:
    return str(language_data(language, f"replies.location.{name}")).format(**parts)


def located(locator: Locator, values: Sequence[str]) -> Location | None:
    with suppress(GeocoderUnavailableError):
        return locator.locate(locator.read(values))
    return None


class LocationMerger(ConstraintMerger):
    """A street joins the city that it is in, and a radius joins its place. Anything else replaces."""

    def __init__(self, catalog: Catalog, locator: Locator) -> None:
        super().__init__(catalog)
        self._locator = locator

    def merge(self, old: Sequence[str], new: Sequence[str]) -> Sequence[str]:
        if not old or not new:
            return new
        before, now = self._locator.read(old), self._locator.read(new)
        said = ", ".join(new)
        if now.radius_km and not now.mentions and not now.unplaced:
            return [location_reply("around", self.catalog.language, radius=now.radius_text, place=before.text)]
        if now.named("city"):
            joined = ", ".join([*old, said])
            completes = now.is_plain and not before.named("city") and len(now.mentions) == 1
            return [joined] if completes and self._is_specific(joined) else new
        cities = [mention.name for mention in before.named("city")]
        if not cities or now.ends_in_unknown_city:
            return new
        joined = ", ".join([said, *cities])
        if self._is_specific(joined):
            return [joined]
        alone = located(self._locator, new)
        if now.mentions and alone:
            return [joined] if (alone.members & self._locator.members_of(cities)).any() else new
        # An unknown street or "downtown" is in that city. An unknown name may well be another city.
        return [joined] if now.mentions or not now.unplaced else new

    def _is_specific(self, value: str) -> bool:
        place = located(self._locator, [value])
        return place is not None and place.is_specific


class LocationStatus(ConstraintStatus):
    def __init__(self, catalog: Catalog, locator: Locator) -> None:
        super().__init__(catalog)
        self._locator = locator

    def check(self, values: Sequence[str]) -> Status:
        try:
            place = self._locator.locate(self._locator.read(values))
        except GeocoderUnavailableError:
            return Status("invalid", refused=True, reply=location_reply("unavailable", self.catalog.language))
        if place:
            return Status("specific" if place.is_specific else "valid")
        return Status("invalid", refused=True, reply=self._coverage())

    def _coverage(self) -> str:
        language, region = self.catalog.language, self.catalog.spec.region
        names = self._locator.cities or ([region] if region else self._locator.gazetteer.names("area"))
        if not names:
            return ""
        if len(names) > _MOST_NAMED_IN_A_REFUSAL:
            names = [*names[:_MOST_NAMED_IN_A_REFUSAL], location_reply("elsewhere", language)]
        joiner = f" {language_data(language, 'grammar.and')[0]} "
        covered = joiner.join(filter(None, [", ".join(names[:-1]), names[-1]]))
        return location_reply("coverage", language, covered=covered)
