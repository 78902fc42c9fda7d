"""Sentiment analysis of reviews: what a sentence affirms, denies, praises or complains of."""
