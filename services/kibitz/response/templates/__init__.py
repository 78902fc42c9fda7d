"""The templates, which word a reply when no model does."""
