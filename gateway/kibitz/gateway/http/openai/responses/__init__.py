"""`/v1/responses`. A request becomes the same turn as a chat completion's."""
