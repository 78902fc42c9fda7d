"""Finds a model's files in a folder, in the hub's local cache, or on the hub."""

import hashlib
import logging
from dataclasses import dataclass
from pathlib import Path

from huggingface_hub import try_to_load_from_cache
from huggingface_hub.errors import HfHubHTTPError, HFValidationError

from kibitz.shared.platform.errors import InvalidInputError, UnavailableError

log = logging.getLogger(__name__)

# Smallest and quickest first.
_WEIGHTS = (
    "onnx/model_quantized.onnx",
    "onnx/model_quint8_avx2.onnx",
    "model_quantized.onnx",
    "onnx/model.onnx",
    "model.onnx",
    "model.safetensors",
)
TOKENIZER = "tokenizer.json"
NETWORK_CONFIG = "config.json"
POOLING_CONFIG = "1_Pooling/config.json"
SENTENCE_CONFIG = "sentence_bert_config.json"
MODULES = "modules.json"
_CHOICES = "Name a sentence-embedding model on the Hugging Face hub, a folder, or an endpoint as http://host/v1#model."


@dataclass(frozen=True)
class ModelFiles:
    folder: Path
    weights: Path
    identity: str
    """Changes when the weights do, and is the same on every machine."""


def find_model(name: str) -> ModelFiles:
    folder = Path(name).expanduser()
    if folder.is_dir():
        return _in_folder(folder)
    try:
        return _in_cache(name) or _download(name)
    except HFValidationError:
        raise InvalidInputError(f"The encoder {name} is neither a folder nor a model's name. {_CHOICES}") from None


def _choose_weights(name: str, available: set[str]) -> str:
    weights = next((candidate for candidate in _WEIGHTS if candidate in available), None)
    if weights is None or TOKENIZER not in available:
        missing = TOKENIZER if weights else "onnx/model.onnx, model.onnx or model.safetensors"
        raise InvalidInputError(f"The encoder {name} has no {missing}. Choose a model that does.")
    return weights


def _in_folder(folder: Path) -> ModelFiles:
    available = {file for file in (*_WEIGHTS, TOKENIZER) if (folder / file).is_file()}
    weights = folder / _choose_weights(str(folder), available)
    with weights.open("rb") as content:
        digest = hashlib.file_digest(content, "sha256").hexdigest()
    return ModelFiles(folder, weights, f"{weights.name}@{digest[:16]}")


def _in_snapshot(name: str, weights: str, path: str) -> ModelFiles:
    folder = Path(path).parents[weights.count("/")]
    return ModelFiles(folder, Path(path), f"{name}/{weights}@{folder.name[:16]}")


def _in_cache(name: str) -> ModelFiles | None:
    if isinstance(try_to_load_from_cache(name, TOKENIZER), str):
        for weights in _WEIGHTS:
            if isinstance(path := try_to_load_from_cache(name, weights), str):
                return _in_snapshot(name, weights, path)
    return None


def _download(name: str) -> ModelFiles:
    # These are slow to import, and needed on the first run alone.
    from httpx2 import HTTPError
    from huggingface_hub import hf_hub_download, list_repo_files
    from huggingface_hub.utils.tqdm import disable_progress_bars

    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    try:
        available = set(list_repo_files(name))
        weights = _choose_weights(name, available)
        log.warning("Downloading the encoder %s. This happens once.", name)
        with disable_progress_bars():
            for file in available & {TOKENIZER, NETWORK_CONFIG, POOLING_CONFIG, SENTENCE_CONFIG, MODULES}:
                hf_hub_download(name, file)
            # Last, so that cached weights prove that the rest is there.
            return _in_snapshot(name, weights, hf_hub_download(name, weights))
    except (OSError, HTTPError) as error:
        if isinstance(error, HfHubHTTPError) and error.response.status_code in (401, 403, 404):
            raise InvalidInputError(
                f"The encoder {name} is not a folder, and the hub has no such public model "
                f"(HTTP {error.response.status_code}). Check the spelling, or set HF_TOKEN if it is private."
            ) from error
        cause = str(error).partition("\n")[0] or type(error).__name__
        raise UnavailableError(
            f"The encoder {name} could not be downloaded: {cause.rstrip('.')}. "
            "Connect to the internet once, or set KIBITZ_ENCODER to a folder that holds the model."
        ) from error
