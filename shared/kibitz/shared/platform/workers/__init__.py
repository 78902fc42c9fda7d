"""Heavy work that a person can cause runs here, apart from the event loop and the threads that turns need."""
