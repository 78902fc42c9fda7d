"""Asks a language model, and keeps what the local reading bears out."""
