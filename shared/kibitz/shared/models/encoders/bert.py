"""A BERT network run by numpy, for the many models that are published as safetensors alone."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

from kibitz.shared.models.encoders.encoder import Vectors

_WORD_EMBEDDINGS = "embeddings.word_embeddings.weight"
_SUPPORTED = {"model_type": "bert", "hidden_act": "gelu", "position_embedding_type": "absolute"}


class BertNetwork:
    batch_tokens = 256

    def __init__(self, weights: Path, config: dict[str, Any]) -> None:
        if not config:
            raise ValueError("it has no config.json")
        for key, supported in _SUPPORTED.items():
            if config.get(key, supported) != supported:
                raise ValueError(f"its {key} is {config[key]}, which Kibitz runs only from an ONNX file")
        self._layers: int = config["num_hidden_layers"]
        self._heads: int = config["num_attention_heads"]
        self._epsilon: float = config.get("layer_norm_eps", 1e-12)
        file: Any = safe_open(weights, framework="numpy")
        names = {name.removeprefix("bert."): name for name in file.keys()}  # noqa: SIM118 - not a mapping
        # Most of a multilingual model is its word table. Left mapped, only the rows in use take memory.
        self._words = file.get_slice(names.pop(_WORD_EMBEDDINGS))
        self._weights: dict[str, Vectors] = {
            name: file.get_tensor(stored).astype(np.float32, copy=False) for name, stored in names.items()
        }

    def token_vectors(self, ids: NDArray[np.int64]) -> Vectors:
        hidden = self._embed(ids)
        for number in range(self._layers):
            layer = f"encoder.layer.{number}"
            attended = self._attend(hidden, len(ids), f"{layer}.attention.self")
            hidden = self._add_output(hidden, attended, f"{layer}.attention.output")
            expanded = _gelu(self._linear(hidden, f"{layer}.intermediate.dense"))
            hidden = self._add_output(hidden, expanded, f"{layer}.output")
        return hidden.reshape(*ids.shape, -1)

    def _embed(self, ids: NDArray[np.int64]) -> Vectors:
        """One row for each token of each text, so that a linear layer is a single matrix product."""
        hidden = np.concatenate([self._words[token : token + 1] for token in ids.ravel().tolist()], dtype=np.float32)
        hidden += np.tile(self._weights["embeddings.position_embeddings.weight"][: ids.shape[1]], (len(ids), 1))
        hidden += self._weights["embeddings.token_type_embeddings.weight"][0]
        return self._normalize(hidden, "embeddings.LayerNorm")

    def _attend(self, hidden: Vectors, texts: int, name: str) -> Vectors:
        head_size = hidden.shape[1] // self._heads
        query, key, value = (
            self._linear(hidden, f"{name}.{part}").reshape(texts, -1, self._heads, head_size).swapaxes(1, 2)
            for part in ("query", "key", "value")
        )
        scores = query @ key.swapaxes(2, 3) * head_size**-0.5
        attention = np.exp(scores - scores.max(axis=-1, keepdims=True))
        attention /= attention.sum(axis=-1, keepdims=True)
        attended: Vectors = attention @ value
        return attended.swapaxes(1, 2).reshape(hidden.shape)

    def _add_output(self, residual: Vectors, update: Vectors, name: str) -> Vectors:
        return self._normalize(residual + self._linear(update, f"{name}.dense"), f"{name}.LayerNorm")

    def _linear(self, rows: Vectors, name: str) -> Vectors:
        return rows @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"]

    def _normalize(self, rows: Vectors, name: str) -> Vectors:
        centered = rows - rows.mean(axis=1, keepdims=True)
        standard: Vectors = centered / np.sqrt((centered * centered).mean(axis=1, keepdims=True) + self._epsilon)
        return standard * self._weights[f"{name}.weight"] + self._weights[f"{name}.bias"]


def _gelu(x: Vectors) -> Vectors:
    # numpy has no erf. This usual stand-in is within 0.001 of it.
    activated: Vectors = 0.5 * x * (1 + np.tanh(x * (0.7978846 + 0.0356774 * x * x)))
    return activated
