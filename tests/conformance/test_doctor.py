"""`kibitz doctor` passes a provider on which turns work."""

import pytest

from kibitz.cli.doctor import model
from kibitz.cli.doctor.findings import run_check
from kibitz.shared.platform.settings import Settings
from tests.support.providers.exchange import Answer
from tests.support.providers.roster import ONE_OF_EACH


def use_any_tool(request):
    if results := request.texts("tool"):
        return f"It is {results[-1]}."
    return Answer(calls=[(name, {}) for name in request.tools]) if request.tools else "OK."


@pytest.mark.parametrize("provider", ONE_OF_EACH, indirect=True)
async def test_a_reply_and_a_tool_round_pass(provider):
    provider.answer = use_any_tool
    findings = [await run_check(check, Settings()) for check in (model.model, model.tools)]
    assert [finding.level for finding in findings] == ["ok", "ok"], findings
