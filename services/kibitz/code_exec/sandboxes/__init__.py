"""The sandboxes of one replica, on any back end."""
