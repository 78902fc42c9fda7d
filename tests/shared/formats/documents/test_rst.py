import pytest

from tests.support.sections import sections_of, text_in, titled

PAGE = """\
======
Kettle
======

.. toctree::
   :maxdepth: 2

   other

Boil it
=======

Run ``boil``, as :ref:`the guide <guide>` and :doc:`/other` say of :envvar:`HEAT`.

3. Write:

   .. code-block:: yaml
      :linenos:

      a:
        b: <1>

.. versionadded:: 2.0 The lid.

.. option:: --fast

   Be *quick*.
"""


def test_sphinx_is_read_without_sphinx():
    assert titled("a.rst", PAGE) == [
        (
            "Kettle > Boil it",
            "Run `boil`, as the guide and other say of `HEAT`.\n\n"
            "3. Write:\n\n   ```yaml\n   a:\n     b: <1>\n   ```\n\n"
            "> **Added in version 2.0**\n>\n> The lid.",
        ),
        ("Kettle > Boil it > --fast", "Be *quick*."),
    ]
    assert sections_of("a.rst", PAGE, link="https://a.example/a")[0].link == "https://a.example/a#boil-it"


@pytest.mark.parametrize(
    "written",
    [
        "+---+\n| 30 days |\n+---+",
        ".. note::\n   :unknown: 1\n\n   30 days",
        ".. made-up::\n\n   30 days",
        "`30 days`_",
        "30 days " + "long " * 3000,
        "30 days\n" + "*a\n" * 20_000,
    ],
    ids=lambda text: text[:12],
)
def test_a_mistake_or_an_odd_shape_loses_no_text(written):
    assert "30 days" in text_in("a.rst", written)


@pytest.mark.parametrize(
    "directive", ["include:: {}", "literalinclude:: {}", "raw:: html\n   :file: {}", "csv-table::\n   :file: {}"]
)
def test_a_file_on_the_server_is_not_read(tmp_path, directive):
    (secret := tmp_path / "a.txt").write_text("s3cret")
    assert "s3cret" not in text_in("a.rst", f"Tea.\n\n.. {directive.format(secret)}\n")
