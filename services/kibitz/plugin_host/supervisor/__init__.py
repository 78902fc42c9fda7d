"""The host's side of the worker processes: starts them, pools them and sends them requests."""
