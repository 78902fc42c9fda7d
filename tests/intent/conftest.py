import pytest

from tests.support.understanding import BOOKS, DINERS, LAPTOPS, Listener


@pytest.fixture(scope="session")
def diners():
    return Listener(**DINERS)


@pytest.fixture(scope="session")
def laptops():
    return Listener(**LAPTOPS)


@pytest.fixture(scope="session")
def books():
    return Listener(**BOOKS)
