"""Other systems' formats, a module each. List a shop's in `shops`, and an agent folder's in `authoring.load`."""
