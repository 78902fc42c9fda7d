import pytest

from kibitz.response.writer.model_writer import TagRemover


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("Hi<llmi:think>secret</llmi:think>, <llmi:note>you</llmi:note>", "Hi, you"),
        ("Run:<llmi:code id=1>x = 1 < 2</llmi:code>", "Run:\n```python\nx = 1 < 2\n```\n"),
        ("<llmi:output> wry <llmi:reason>It rains.</llmi:reason></llmi:output>", "wry It rains."),
        ("<llmi:wikipedia page=Tea>A page</llmi:wikipedia>A drink.", "A drink."),
        ("<llmi:wikipedia page=Tea>A drink.", "A drink."),
        ("a < b, <b>so</b> \n```xml\n<llmi:code>\n```\n", "a < b, <b>so</b> \n```xml\n<llmi:code>\n```\n"),
    ],
)
def test_tags_leave_readable_text(written, shown):
    for chunks in ([written], written):
        remover = TagRemover()
        assert "".join(map(remover.feed, chunks)) + remover.finish() == shown
