"""The Discord bot. `bot.py` wires its parts together.

Only `settings` and `storage` can be imported without discord.py, which is slow to import.
"""
