"""A network in ONNX format."""

import os
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from kibitz.shared.models.encoders.encoder import Vectors


class OnnxNetwork:
    # A quantized network picks its scales from the whole batch, so a text's vector would depend on its batch.
    # On a CPU a sentence alone runs nearly as fast as it does in a batch.
    batch_tokens = 1

    def __init__(self, weights: Path) -> None:
        # Otherwise it reports to its makers. It reads this as it is imported.
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime

        options = onnxruntime.SessionOptions()
        # With no pool of its own, a run stays on the calling thread: nothing spins, and nothing queues.
        options.intra_op_num_threads = 1
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
        self._inputs = {node.name for node in self._session.get_inputs()}
        self._output = self._session.get_outputs()[0].name

    def token_vectors(self, ids: NDArray[np.int64]) -> Vectors:
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        (vectors,) = self._session.run([self._output], {name: inputs[name] for name in self._inputs & inputs.keys()})
        return np.asarray(vectors, np.float32)
