"""The parts of a turn that several services must agree on."""
