"""What several services need, and no service's logic."""
