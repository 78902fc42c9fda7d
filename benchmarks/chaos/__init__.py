"""Kibitz on real servers under faults and load, with a scripted model. docs/resilience.md explains each run."""
