"""How large a program may be. Past a limit it is refused before anything is allocated."""

MAX_CHARACTERS = 1_000_000
MAX_CALLS = 1_000
MAX_NESTING = 40
MAX_RANK = 16
# An empty axis counts as 1, since summing over it makes the other axes real.
MAX_ELEMENTS = 2**21
MAX_TOTAL_ELEMENTS = 2**25
MAX_INTEGER = 2**64
