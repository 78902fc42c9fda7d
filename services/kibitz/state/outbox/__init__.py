"""What gateways have yet to push for hand-offs."""
