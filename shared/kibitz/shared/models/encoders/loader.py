"""Chooses an agent's encoder, and loads it once for the process."""

import threading
from collections import defaultdict
from functools import cache

from threadpoolctl import threadpool_limits

from kibitz.shared.agents.agent import Agent
from kibitz.shared.language.text import language
from kibitz.shared.models.encoders.encoder import Encoder
from kibitz.shared.models.encoders.files import find_model
from kibitz.shared.models.encoders.local import LocalEncoder
from kibitz.shared.platform.errors import InvalidInputError
from kibitz.shared.platform.settings import Settings

# One lock a name: a download holds up only those who need that model.
_LOADING: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)


def encoder_for(agent: Agent, settings: Settings) -> Encoder:
    """Blocks while the model is loaded, and the first time downloaded."""
    name = agent.encoder or settings.encoder or language(agent.language).default_encoder
    with _LOADING[name]:
        _keep_blas_to_one_thread()
        if "://" in name:
            key = settings.encoder_api_key
            return _endpoint(name, key.get_secret_value().strip() if key else None, settings.model_timeout)
        return _local(name)


@cache
def _keep_blas_to_one_thread() -> None:
    """Its threads spin while they wait, which starves every other process on a small machine."""
    threadpool_limits(1, user_api="blas")


@cache
def _endpoint(address: str, api_key: str | None, timeout: float) -> Encoder:
    from kibitz.shared.models.encoders.endpoint import EndpointEncoder  # The SDK takes a second to import.

    return EndpointEncoder(address, api_key, timeout)


@cache
def _local(name: str) -> Encoder:
    model = find_model(name)
    try:
        return LocalEncoder(model)
    except Exception as error:  # ONNX Runtime and the tokenizer raise errors with no narrower base.
        raise InvalidInputError(
            f"The encoder {name} cannot be used: {str(error).rstrip('.')}. "
            f"Choose another, or if its files are damaged, replace {model.folder}."
        ) from error
