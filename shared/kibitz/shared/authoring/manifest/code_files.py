"""Reads the owner's modules, plugins, extensions and scripts, and checks them without running them."""

import ast
import shlex
from collections.abc import Iterable
from importlib.metadata import entry_points
from pathlib import Path

from pydantic import JsonValue

from kibitz.shared.agents.tools import PluginSpec
from kibitz.shared.authoring.hints import did_you_mean
from kibitz.shared.authoring.manifest.sources import SourceFiles, is_url, shown_path
from kibitz.shared.formats.files import decode
from kibitz.shared.platform.errors import InvalidInputError
from kibitz.shared.plugins.declarations import BUILT_IN, ENTRY_POINTS

MAX_BYTES = 2**20
MAX_FILES = 200
_TEXT_SUFFIXES = {".py", ".json", ".yaml", ".yml", ".toml", ".txt", ".md", ".csv", ".jinja", ".sql", ".graphql"}
_SCRIPT_SUFFIXES = (".py", ".js", ".mjs")


def read_text(reference: str, where: str, sources: SourceFiles) -> str:
    if is_url(reference):
        raise InvalidInputError(f"{where}: code or a template must be a file, not a URL.")
    file = sources.read(reference, where, MAX_BYTES)
    return decode(file.name, file.content)


def read_module(reference: str, functions: list[str], where: str, sources: SourceFiles) -> PluginSpec:
    source = read_text(reference, where, sources)
    defined = [name for node in ast.walk(_parse_python(reference, source)) for name in _names_bound(node)]
    for name in functions:
        if name not in defined and "*" not in defined:
            raise InvalidInputError(
                f"{where}: “{name}” has no action, and {reference} does not define it.{did_you_mean(name, defined)}"
            )
    return PluginSpec(name="module", files={"module.py": source})


def read_plugin(reference: str, options: dict[str, JsonValue], where: str, sources: SourceFiles) -> PluginSpec:
    installed = {*BUILT_IN, *entry_points(group=ENTRY_POINTS).names}
    if reference in installed:
        return PluginSpec(name=reference, options=options)
    # A bare name is not looked for in the folders above, where any folder might have it.
    path = sources.find(reference) if "/" in reference.replace("\\", "/") else sources.folder / reference
    if path is None or not path.exists():
        hint = did_you_mean(reference, [*installed, *(entry.name for entry in sources.folder.iterdir())])
        raise InvalidInputError(f"{where}: “{reference}” is no installed plugin, file or folder.{hint}")
    files = _folder(path, sources) if path.is_dir() else {path.name: _checked(path, sources)}
    if not any(name.endswith(".py") for name in files):
        raise InvalidInputError(f"{where}: there is no Python file in “{reference}”.")
    return PluginSpec(name=path.resolve().stem, files=files, options=options)


def read_mcp_command(line: str, where: str, sources: SourceFiles) -> tuple[tuple[str, ...], dict[str, str]]:
    """The command's words, and the scripts that it names by a path from the manifest."""
    try:
        words = shlex.split(line)
    except ValueError as error:
        raise InvalidInputError(f"{where}: the command has an unclosed quote.") from error
    files = {}
    for index, word in enumerate(words):
        if index and word.endswith(_SCRIPT_SUFFIXES) and not word.startswith(("/", "-")) and not is_url(word):
            words[index] = Path(word).name
            files[words[index]] = read_text(word, where, sources)
    return tuple(words), files


def _folder(folder: Path, sources: SourceFiles) -> dict[str, str]:
    files: dict[str, str] = {}
    waiting = [folder]
    while waiting:
        parent = waiting.pop()
        sources.files.append(parent.absolute())  # So that a new file is noticed.
        for path in sorted(entry for entry in parent.iterdir() if not entry.name.startswith((".", "__pycache__"))):
            if path.is_dir() and not path.is_symlink():
                waiting.append(path)
            elif path.suffix in _TEXT_SUFFIXES:
                files[path.relative_to(folder).as_posix()] = _checked(path, sources)
            if len(files) > MAX_FILES or sum(map(len, files.values())) > MAX_BYTES:
                raise InvalidInputError(
                    f"{shown_path(folder)}: a plugin folder holds at most {MAX_FILES} files and 1 MiB. "
                    "Install a larger plugin as a package."
                )
    return files


def _checked(path: Path, sources: SourceFiles) -> str:
    file = sources.read_path(path, MAX_BYTES)
    text = decode(file.name, file.content)
    if path.suffix == ".py":
        _parse_python(file.name, text)
    return text


def _parse_python(name: str, source: str) -> ast.Module:
    try:
        module = ast.parse(source, name)
        compile(module, name, "exec", dont_inherit=True)  # It finds more, such as a `return` outside a function.
    except SyntaxError as error:
        raise InvalidInputError(f"{name}, line {error.lineno}: not valid Python ({error.msg}).") from error
    except (RecursionError, MemoryError) as error:
        raise InvalidInputError(f"{name}: it is nested too deeply for Python to compile.") from error
    return module


def _names_bound(node: ast.AST) -> list[str]:
    match node:
        case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name) | ast.Name(id=name, ctx=ast.Store()):
            return [name]
        case ast.ImportFrom(names=aliases):
            return [alias.asname or alias.name for alias in aliases]
    return []


def read_extensions(references: Iterable[str], sources: SourceFiles, named_by: str) -> dict[str, str]:
    """The source of each file that a `file.py:Class` names, by that file name."""
    extensions = {}
    for reference in references:
        file_name, _, class_name = reference.rpartition(":")
        extensions[file_name] = read_text(file_name, named_by, sources)
        classes = _classes(file_name, extensions[file_name])
        if class_name not in classes:
            hint = did_you_mean(class_name, classes)
            raise InvalidInputError(f"{file_name}: there is no class “{class_name}”.{hint}")
    return extensions


def _classes(name: str, source: str) -> list[str]:
    """The classes that the file defines, and the names that it imports, which may be classes."""
    module = _parse_python(name, source)
    imports = [alias for node in module.body if isinstance(node, ast.ImportFrom) for alias in node.names]
    defined = [node.name for node in module.body if isinstance(node, ast.ClassDef)]
    return defined + [alias.asname or alias.name for alias in imports]
