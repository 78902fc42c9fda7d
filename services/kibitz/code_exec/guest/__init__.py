"""What runs inside a sandbox. It is copied in under another name, so it imports relatively, and nothing of Kibitz."""
