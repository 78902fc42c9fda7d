"""The API that OpenAI's clients speak. An agent is a model."""
