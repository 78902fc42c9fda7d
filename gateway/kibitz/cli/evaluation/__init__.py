"""An owner's test conversations: read, held with the agent, and compared with what was expected."""
