"""Python as a notebook runs it."""

import ast
import importlib
import linecache
import re
import sys
import traceback
import types
from pathlib import Path

from .workspace import FOLDER

_CELL = "<cell "
_IPYTHON_LINE = re.compile(r"^([ \t]*)(?:%matplotlib\b.*|!(?!=)(.+))$", re.MULTILINE)


class Notebook:
    def __init__(self) -> None:
        # A real module, in which `pickle` and `multiprocessing` can find what cells define.
        self._main = sys.modules["__main__"] = types.ModuleType("__main__")
        vars(self._main)["display"] = print
        self._cells = 0
        sys.argv = [""]
        sys.path.insert(0, str(FOLDER))

    def run(self, source: str) -> str:
        """Gives the value of a final expression, as text."""
        if not source:
            return ""
        self._cells += 1
        name = f"{_CELL}{self._cells}>"
        linecache.cache[name] = (len(source), None, [f"{line}\n" for line in source.split("\n")], name)
        importlib.invalidate_caches()
        cell = _parse(source, name)
        last = cell.body[-1] if cell.body else None
        if not isinstance(last, ast.Expr) or source.rstrip().endswith(";"):
            exec(compile(cell, name, "exec"), vars(self._main))
            return ""
        cell.body.pop()
        exec(compile(cell, name, "exec"), vars(self._main))
        value = eval(compile(ast.Expression(last.value), name, "eval"), vars(self._main))
        return "" if value is None else repr(value)


def _parse(source: str, name: str) -> ast.Module:
    try:
        return ast.parse(source, name)
    except SyntaxError:
        plain = _IPYTHON_LINE.sub(_as_python, source)
    return ast.parse(plain, name)


def _as_python(line: re.Match[str]) -> str:
    indent, command = line.groups()
    return f"{indent}_ = __import__('os').system({command!r})" if command else f"{indent}pass"


def readable_traceback(error: BaseException) -> str:
    """Only the frames of the person's own code: a library's fill a prompt and explain little."""
    report = traceback.TracebackException.from_exception(error)
    link: traceback.TracebackException | None = report
    while link:
        link.stack[:] = [frame for frame in link.stack if _is_own(frame.filename)]
        link = link.__cause__ or link.__context__
    return "".join(report.format()).rstrip()


def _is_own(filename: str) -> bool:
    return filename.startswith(_CELL) or Path(filename).is_relative_to(FOLDER)
