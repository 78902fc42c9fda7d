"""The contracts between services, which change freely."""
