"""Floors under what a stranger gets with no model. docs/evaluation.md has today's figures."""

import os
from pathlib import Path

import pytest

from benchmarks.evaluation import helpdesk, shops
from benchmarks.evaluation.conversations import held, share_right

FLOORS = {shops.MADE_UP / "unseen": 0.65, shops.MADE_UP / "development": 0.88, helpdesk.MADE_UP / "unseen": 0.65}
# The real shops and manual cannot be kept in this repository.
if "KIBITZ_EVAL_DATA" in os.environ:
    FLOORS[Path(os.environ["KIBITZ_EVAL_DATA"]) / "shops"] = 0.8
    FLOORS[Path(os.environ["KIBITZ_EVAL_DATA"]) / "helpdesk"] = 0.75


@pytest.mark.slow
@pytest.mark.parametrize("folder", FLOORS, ids=lambda folder: f"{folder.parent.name}/{folder.name}")
def test_enough_conversations_are_right(folder):
    share = share_right(held(folder))
    assert share >= FLOORS[folder]
