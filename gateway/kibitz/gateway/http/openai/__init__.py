"""The OpenAI-compatible API. An agent is a model."""
