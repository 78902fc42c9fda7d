"""The importers of folders that hold a whole agent. To add one, write its module and list its function here."""

from collections.abc import Callable
from pathlib import Path

from kibitz.shared.agents.bundle import Bundle
from kibitz.shared.authoring.importers.llm_convrec import domain, files

FOLDER_IMPORTERS: dict[str, Callable[[Path], Bundle]] = {files.CONFIG_NAME: domain.load_domain_folder}
"""By the name of the file that marks such a folder."""


def folder_importer(folder: Path) -> Callable[[Path], Bundle] | None:
    return next((load for marker, load in FOLDER_IMPORTERS.items() if (folder / marker).is_file()), None)
