import pytest

from kibitz.shared.agents.agent import ConstraintSpec, FieldRoles, FilterSpec
from tests.support.catalogs import DINERS, indexed


@pytest.fixture(scope="session")
def vectors_folder(tmp_path_factory):
    return tmp_path_factory.mktemp("vectors")


@pytest.fixture(scope="session")
def diners(vectors_folder):
    return indexed(
        vectors_folder,
        DINERS,
        domain="restaurants",
        roles=FieldRoles(price="price"),
        constraints=[ConstraintSpec(key="mood", in_explanation=False)],
        filters=[
            FilterSpec(type="word_in", keys=["cuisine"], field="cuisine"),
            FilterSpec(type="value_range", keys=["price"], field="price"),
        ],
    )


@pytest.fixture(scope="session")
def outfitter(vectors_folder):
    def row(item_id, name, sku, description, **fields):
        return item_id, name, {"sku": sku, "about": description, **fields}

    rows = [
        row("shell", "Ridge Jacket", "RJ-100", "Cut for long days out. Fully waterproof in heavy rain.", colour="red"),
        row("fleece", "Camp Jacket", "RJ-1000", "A warm wool layer. It is not waterproof.", colour="blue"),
        row("boots", "Scree Boots", "7731", "Stiff leather boots for rocky trails.", colour="red"),
        row("shoes", "Meadow Shoes", "42", "Light canvas shoes, made without leather.", colour="green"),
    ]
    return indexed(vectors_folder, rows, roles=FieldRoles(sku="sku", description="about"))
