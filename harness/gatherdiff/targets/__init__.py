"""Target specs, their environments, and the workers that run programs in them."""
