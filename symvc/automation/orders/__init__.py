"""Claims about orders of growth: each is decided by proving a claim with an explicit constant, or about a limit."""
