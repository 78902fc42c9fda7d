"""How turns ended, what people made of the replies, and the daily totals of both."""
