"""Notices that more than one service gives or acts on."""

OUT_OF_TOKENS = "The model reached its length limit, so the reply may be incomplete."
