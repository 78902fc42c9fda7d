"""Finds, for each missed question, an earlier one on the same topic."""

import numpy as np

from kibitz.contracts.v1.intent_pb2 import GroupRequest, Groups
from kibitz.intent.corrections.paraphrases import Paraphrases


def group(request: GroupRequest, paraphrases: Paraphrases) -> Groups:
    """Blocks while it encodes."""
    new = paraphrases.encode(request.texts)
    # A vector of another length is from an encoder that the agent no longer has.
    width = new.shape[1]
    stored = (np.frombuffer(each, np.float16) for each in request.earlier_vectors)
    vectors = np.array([*(each if len(each) == width else np.zeros(width) for each in stored), *new], np.float32)
    texts, groups = [*request.earlier_texts, *request.texts], Groups()
    for at in range(len(request.earlier_texts), len(texts)):
        near = paraphrases.near(texts[at], vectors[at], texts, vectors[:at])
        groups.positions.append(next((each.position for each in near if each.is_one_topic), at))
        groups.vectors.append(vectors[at].astype(np.float16).tobytes())
    return groups
