import gzip

import pytest
from pydantic import TypeAdapter

from kibitz.shared.agents.catalog import CatalogItem, pack_items, unpack_items


@pytest.mark.parametrize("count", [0, 1, 1450])
def test_rows_packed_in_pieces_are_the_bytes_of_the_whole_list_and_come_back(count):
    fields = {"note": '},{"id":"' * 9, "variants": [{"id": "small"}, {"id": "large"}] * 2}
    items = [CatalogItem(str(number), "Añejo", fields) for number in range(count)]
    whole = gzip.compress(TypeAdapter(list[CatalogItem]).dump_json(items), compresslevel=1, mtime=0)
    assert pack_items(items) == whole
    assert unpack_items(whole) == items
