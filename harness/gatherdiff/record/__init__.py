"""Recording the indexing calls of a user's code, and turning them into programs."""
