"""Runs generated code in a sandbox, or not at all."""
