"""Other systems' formats: shops' exports (listed in `shops`), agents' folders (listed in `folders`) and SlashGPT's."""
