"""`make eval`: prints every figure beside its baseline and its target."""

import importlib
import os
import pkgutil
import sys
from pathlib import Path

from benchmarks import evaluation


def _shown(number: float | None) -> str:
    return "" if number is None else f"{number:.3f}" if number <= 1 else f"{number:.1f}"


def main() -> None:
    data = Path(os.environ.get("KIBITZ_EVAL_DATA", "")).resolve()
    if "KIBITZ_EVAL_DATA" not in os.environ or not data.is_dir():
        sys.exit("Set KIBITZ_EVAL_DATA to the folder of public data that docs/evaluation.md describes.")
    found = [module.name for module in pkgutil.iter_modules(evaluation.__path__) if module.name != "__main__"]
    modules = {name: importlib.import_module(f"{evaluation.__name__}.{name}") for name in found}
    sets = {name: module for name, module in modules.items() if hasattr(module, "measure")}
    if unknown := set(sys.argv[1:]) - sets.keys():
        sys.exit(f"There is no set {', '.join(unknown)}. There are: {', '.join(sets)}.")

    print(f"{'measure':<76}{'cases':>6}{'baseline':>10}{'target':>8}{'result':>8}")
    for name in sys.argv[1:] or sets:
        for figure in sets[name].measure(data):
            missed = "  missed" if figure.target is not None and figure.value < figure.target else ""
            numbers = f"{_shown(figure.baseline):>10}{_shown(figure.target):>8}{_shown(figure.value):>8}"
            print(f"{figure.measure:<76}{figure.cases:>6}{numbers}{missed}", flush=True)


if __name__ == "__main__":
    main()
