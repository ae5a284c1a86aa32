"""From an outcome to a verdict, and from two outcomes to a change."""
