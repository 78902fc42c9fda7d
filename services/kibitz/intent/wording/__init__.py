"""What a human language says in any domain: its words, cues and example utterances."""
