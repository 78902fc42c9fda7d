"""Runs each turn: has the message read, carries out its commands, and has the reply written."""
