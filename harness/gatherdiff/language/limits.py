"""How large a program may be. Past a limit it is refused before anything is allocated."""

MAX_CHARACTERS = 1_000_000
MAX_CALLS = 1_000
MAX_NESTING = 40
MAX_RANK = 16
# Of a key, a shape, a tuple of axes or the arrays of a `concat`.
MAX_ITEMS = 256
# An empty axis counts as 1, since summing over it makes the other axes real.
MAX_ELEMENTS = 2**21
# Each operation counts its operands together or the largest array it makes, whichever is more.
MAX_TOTAL_ELEMENTS = 2**25
MAX_INTEGER = 2**64
