"""What only the papers' studies need."""
