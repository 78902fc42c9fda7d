"""The Discord bot. Only `settings` and `tables` can be imported without discord.py."""
