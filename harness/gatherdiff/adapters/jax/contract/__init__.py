"""Where JAX documents another rule than NumPy's."""

CONTRACT = ()
