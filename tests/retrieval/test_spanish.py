import pytest

from tests.support.catalogs import ask, found, indexed, texts, wanted

ROWS = [
    ("sol", "Mesón del Sol", {}, "El jamón está buenísimo. Comimos en la terraza.", "Tienen pan sin gluten."),
    ("luna", "Bar Luna", {}, "El jamón era malísimo, pero el café es excelente.", "No tienen terraza."),
    ("mar", "Marisquería Faro", {"cocina": ["Pescado"]}, "Los camareros son muy amables."),
]


@pytest.fixture(scope="module")
def bares(vectors_folder):
    return indexed(vectors_folder, ROWS, language="es", domain="restaurantes")


def test_praise_counts_and_complaints_do_not(bares):
    items = found(bares, query="buen jamón")
    assert list(items) == ["sol", "mar", "luna"]
    assert texts(items["sol"].evidence) == ["El jamón está buenísimo."]
    assert not items["luna"].evidence


def test_accents_change_nothing(bares):
    scores = [[item.score for item in found(bares, query=query).values()] for query in ("jamón y café", "JAMON y cafe")]
    assert scores[0] == scores[1]
    assert "mar" not in found(bares, wanted("tipo", "marisqueria", negated=True))


def test_denial_and_wanted_absence(bares):
    assert found(bares, query="terraza")["luna"].unsupported == ["terraza"]
    assert texts(found(bares, query="sin gluten")["sol"].evidence) == ["Tienen pan sin gluten."]


def test_questions(bares):
    assert texts(ask(bares, "luna", "¿Tienen terraza?").evidence) == ["No tienen terraza."]
    assert not ask(bares, "luna", "¿Tienen tobogán?").evidence
