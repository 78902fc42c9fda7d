"""The gateway's own tables, which its replicas share."""
