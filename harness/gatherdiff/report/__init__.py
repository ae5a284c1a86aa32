"""From a run's results to what people read."""
