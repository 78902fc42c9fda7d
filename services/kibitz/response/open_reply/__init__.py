"""The reply that is the model's own: no catalog stands behind it, and it is streamed unchecked."""
