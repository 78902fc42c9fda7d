"""Tables and documents, as people save them."""
