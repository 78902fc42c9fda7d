"""What goes to Discord: replies, laid out as messages and delivered once."""
