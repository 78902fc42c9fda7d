from importlib.metadata import distributions
from pathlib import Path

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

CONSTRAINTS = Path(__file__).parents[2] / "constraints.txt"
OLDEST = {"python_version": "3.11", "python_full_version": "3.11.0"}


def test_the_pins_for_the_oldest_python_support_it():
    """Debian 12 has Python 3.11.2, and some packages ask for a later 3.11. `make lock` pins both."""
    pins = [Requirement(line) for line in CONSTRAINTS.read_text().splitlines()]
    wanted = {pin.name: pin.specifier for pin in pins if not pin.marker or pin.marker.evaluate(OLDEST)}
    installed = [each for each in distributions() if each.version in wanted.get(canonicalize_name(each.name), ())]

    assert installed
    assert [it.name for it in installed if "3.11.0" not in SpecifierSet(it.metadata.get("Requires-Python", ""))] == []
