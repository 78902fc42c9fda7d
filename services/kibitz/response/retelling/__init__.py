"""Lets a model word a composed reply, and weaves what passes the checks into it."""
