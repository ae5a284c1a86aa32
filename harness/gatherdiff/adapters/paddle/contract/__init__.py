"""Where Paddle documents another rule than NumPy's."""

CONTRACT = ()
