"""Has a model write the reply, from the conversation and the results of its commands."""
