"""An OpenAI-compatible embeddings endpoint, named as `http://host/v1#model`."""

from collections.abc import Sequence
from urllib.parse import urlsplit

import numpy as np
import openai
from opentelemetry.trace import SpanKind

from kibitz.shared.models.encoders.encoder import Vectors, unit_rows
from kibitz.shared.platform.errors import InvalidInputError, KibitzError, UnavailableError
from kibitz.shared.platform.telemetry import names
from kibitz.shared.platform.telemetry.spans import span

_TEXTS_A_REQUEST = 32
# Some servers refuse a text of over 512 tokens instead of cutting it.
_MAX_CHARACTERS = 1500


class EndpointEncoder:
    def __init__(self, address: str, api_key: str | None, timeout: float) -> None:
        url, _, self._model = address.partition("#")
        try:
            parts = urlsplit(url)
            is_valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            is_valid = False
        if not is_valid or not self._model:
            raise InvalidInputError(
                "An encoder's endpoint needs an HTTP address and a model, as in http://localhost:11434/v1#all-minilm. "
                "Check the agent's `encoder`, or KIBITZ_ENCODER."
            )
        self._server = parts.netloc.rpartition("@")[2]
        # Given no key, the SDK would send OPENAI_API_KEY, which may belong to another provider.
        self._client = openai.OpenAI(base_url=url, api_key=api_key or "none", timeout=timeout)
        self.name = f"{self._server}#{self._model}"
        self.dimensions: int = self._request(["dimensions"]).shape[1]

    def encode(self, texts: Sequence[str]) -> Vectors:
        vectors = np.empty((len(texts), self.dimensions), np.float32)
        for start in range(0, len(texts), _TEXTS_A_REQUEST):
            batch = self._request(texts[start : start + _TEXTS_A_REQUEST])
            if batch.shape[1] != self.dimensions:
                raise self._failure("now gives vectors of another size. Restart Kibitz, and name the new model.")
            vectors[start : start + len(batch)] = batch
        return unit_rows(vectors)

    def _request(self, texts: Sequence[str]) -> Vectors:
        # OpenAI refuses an empty text.
        inputs = [text[:_MAX_CHARACTERS] or " " for text in texts]
        attributes = {names.GEN_AI_OPERATION: "embeddings", names.GEN_AI_REQUEST_MODEL: self._model}
        with span(f"embeddings {self._model}", attributes, kind=SpanKind.CLIENT):
            try:
                answer = self._client.embeddings.create(model=self._model, input=inputs, encoding_format="float")
                rows = {row.index: row.embedding for row in answer.data}
                return np.asarray_chkfinite([list(rows[index]) for index in range(len(inputs))], np.float32)
            except openai.APITimeoutError:
                raise self._failure("timed out. Check that it runs, or raise KIBITZ_MODEL_TIMEOUT.") from None
            except openai.APIConnectionError:
                raise self._failure("cannot be reached. Check that it runs, and the encoder's address.") from None
            except openai.APIStatusError as error:
                raise self._refusal(error) from None
            except (AttributeError, KeyError, TypeError, ValueError):
                raise self._failure("did not give one vector for each text. Its URL usually ends in /v1.") from None

    def _refusal(self, error: openai.APIStatusError) -> KibitzError:
        if error.status_code in (401, 403):
            # Servers quote a part of the key in this answer.
            return self._failure(f"refused the API key (HTTP {error.status_code}). Check KIBITZ_ENCODER_API_KEY.")
        if error.status_code == 404:
            return self._failure(f"has no model {self._model!r}. Check its name, and that the URL ends in /v1.")
        detail = error.body.get("message", "") if isinstance(error.body, dict) else ""
        return self._failure(f"answered HTTP {error.status_code}. {str(detail)[:200] or 'See its log.'}")

    def _failure(self, problem: str) -> KibitzError:
        return UnavailableError(f"The embeddings server at {self._server} {problem}")
