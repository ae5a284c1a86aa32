"""How each framework's functions read in the language, and how to look at its arrays."""
