"""The sentences that are quoted for a claim or as an answer."""
