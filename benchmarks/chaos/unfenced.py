"""Shows that the checker can fail: the same frozen lease holder, with fencing and then without."""

import sys
from pathlib import Path

from benchmarks.chaos.checker import violations
from benchmarks.chaos.faults import FREEZE
from benchmarks.chaos.stack import EVERY_SERVICE, Stack, stack_in
from benchmarks.chaos.turns import SETTINGS, Result, report, under_faults

_PATCHED_KIBITZ = (sys.executable, Path(__file__).with_name("without_fencing.py"))


def frozen(stack: Stack) -> Result:
    return under_faults(stack, [FREEZE], turns=40, conversations=12, seed=0)


def take_fencing_out(stack: Stack) -> None:
    for name in stack.kibitz.replicas["state"]:
        stack.kibitz.stop(name)
        stack.kibitz.start(name, _PATCHED_KIBITZ)
    stack.kibitz.wait_until_ready()


def run(folder: Path) -> bool:
    with stack_in(folder, dict.fromkeys(EVERY_SERVICE, 1) | {"dialogue": 2}, SETTINGS) as stack:
        print("With fencing:")
        report(fenced := frozen(stack))
        take_fencing_out(stack)
        print("\nWithout fencing:")
        report(unfenced := frozen(stack))
    return fenced.is_clean and any(violations(unfenced.evidence).values())
