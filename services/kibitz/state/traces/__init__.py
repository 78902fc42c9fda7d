"""The spans of the newest turns, kept beside the turns so that whatever removes one removes both."""
