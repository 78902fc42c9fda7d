"""The definition of a published agent, how services fetch it, and what they share about turns."""
