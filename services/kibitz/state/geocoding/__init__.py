"""The queue and the cache that every use of a geocoder goes through."""
