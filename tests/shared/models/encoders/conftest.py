import json
import threading
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from safetensors.numpy import save_file
from tokenizers import Tokenizer, models, pre_tokenizers, processors

WORDS = ["[UNK]", "[CLS]", "red", "green", "tea", "[SEP]"]
WIDTH = 8


@pytest.fixture
def tiny_model(tmp_path):
    """The folder of a one-layer BERT with random weights."""
    folder = tmp_path / "tiny"
    (folder / "1_Pooling").mkdir(parents=True)
    tokenizer = Tokenizer(models.WordLevel({word: number for number, word in enumerate(WORDS)}, "[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.post_processor = processors.TemplateProcessing([{"ids": [1]}, {"seq": "A"}, {"ids": [5]}])
    tokenizer.save(folder / "tokenizer.json")

    shapes = {f"embeddings.{table}_embeddings.weight": (16, WIDTH) for table in ("word", "position", "token_type")}
    attention = [f"attention.self.{part}" for part in ("query", "key", "value")]
    for linear in (*attention, "attention.output.dense", "intermediate.dense", "output.dense"):
        shapes |= {f"encoder.layer.0.{linear}.weight": (WIDTH, WIDTH), f"encoder.layer.0.{linear}.bias": WIDTH}
    for norm in ("embeddings", "encoder.layer.0.attention.output", "encoder.layer.0.output"):
        shapes |= {f"{norm}.LayerNorm.weight": WIDTH, f"{norm}.LayerNorm.bias": WIDTH}
    random = np.random.default_rng(0)
    weights = {name: random.standard_normal(shape, np.float32) for name, shape in shapes.items()}
    save_file(weights, folder / "model.safetensors")
    config = {"model_type": "bert", "num_hidden_layers": 1, "num_attention_heads": 2, "max_position_embeddings": 16}
    (folder / "config.json").write_text(json.dumps(config))
    return folder


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        status, content, headers = self.server.answer(self)
        if not isinstance(content, bytes):
            content, headers = json.dumps(content).encode(), {"Content-Type": "application/json", **headers}
        self.send_response(status)
        for name, value in {"Content-Length": len(content), **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(content)

    do_HEAD = do_POST = do_GET  # noqa: N815


@pytest.fixture
def serve():
    """Starts a loopback server from `answer(request) -> (status, bytes or JSON, headers)`, and gives its URL."""
    with ExitStack() as stack:

        def start(answer):
            server = stack.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), _Handler))
            server.answer = answer
            threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
            stack.callback(server.shutdown)
            return f"http://127.0.0.1:{server.server_port}"

        yield start
