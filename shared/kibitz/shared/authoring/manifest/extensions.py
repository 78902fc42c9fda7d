"""Reads the owner's Python files, and checks them without running them."""

import ast
from collections.abc import Iterable

from kibitz.shared.authoring.hints import did_you_mean
from kibitz.shared.authoring.manifest.plugin_files import MAX_BYTES, parse_python
from kibitz.shared.authoring.manifest.sources import SourceFiles, is_url
from kibitz.shared.formats.files import decode
from kibitz.shared.platform.errors import InvalidInputError


def read_extensions(references: Iterable[str], sources: SourceFiles, named_by: str) -> dict[str, str]:
    """The source of each file that a `file.py:Class` names, by that file name."""
    extensions = {}
    for reference in references:
        file_name, _, class_name = reference.rpartition(":")
        if is_url(file_name):
            raise InvalidInputError(f"{named_by}: an extension must be a file, not a URL.")
        file = sources.read(file_name, named_by, MAX_BYTES)
        extensions[file_name] = source = decode(file.name, file.content)
        classes = _classes(file.name, source)
        if class_name not in classes:
            raise InvalidInputError(
                f"{file.name}: there is no class “{class_name}”.{did_you_mean(class_name, classes)}"
            )
    return extensions


def _classes(name: str, source: str) -> list[str]:
    """The classes that the file defines, and the names that it imports, which may be classes."""
    module = parse_python(name, source)
    imports = [alias for node in module.body if isinstance(node, ast.ImportFrom) for alias in node.names]
    defined = [node.name for node in module.body if isinstance(node, ast.ClassDef)]
    return defined + [alias.asname or alias.name for alias in imports]
