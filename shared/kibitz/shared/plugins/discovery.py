"""The names that a manifest can use for a plugin without giving a path."""

ENTRY_POINTS = "kibitz.plugins"
BUILT_IN = ("web_search", "read_page", "places", "ask_file", "make_image")
