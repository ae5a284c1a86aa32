"""Model code that others wrote, for `benchmarks/recording.py`. Each prints its outputs' digests."""
