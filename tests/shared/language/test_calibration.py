"""Thresholds on similarity are measured from these zeros, so a change to the sentences changes what is found."""

import pytest

from kibitz.memory_sleep.embedding import Embedder
from kibitz.shared.agents.agent import Agent
from kibitz.shared.agents.runtime import Runtime
from kibitz.shared.models.encoders.calibration import unrelated_cosine
from kibitz.shared.platform.runtime import Host
from kibitz.shared.platform.settings import Settings


@pytest.mark.slow
@pytest.mark.parametrize(("code", "memory", "documents"), [("en", 0.033, 0.039), ("es", 0.086, 0.042)])
async def test_the_zero_of_similarity_with_the_default_encoder(tmp_path, code, memory, documents):
    async with Host.open(Settings(data_dir=tmp_path)) as host, Runtime("memory_sleep", host) as runtime:
        encoder = await Embedder(runtime).encoder(Agent(name="any", language=code))
    assert encoder.unrelated == pytest.approx(memory, abs=0.003)
    assert unrelated_cosine(encoder.model, code) == pytest.approx(documents, abs=0.003)
