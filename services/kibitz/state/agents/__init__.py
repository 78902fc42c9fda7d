"""Agent versions, the manifests that they come from, and the drafts of a terminal chat."""
