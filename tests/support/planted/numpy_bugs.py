"""Bugs to plant in real NumPy, for the tests of what is done with a finding."""

import functools
import time

NASTY = "</script><script>alert(1)</script> ]]> \x00\x1b[2J \ufffe `|` \n```\n# heading"


def plant(names):
    import numpy as np

    for name in names:
        function = name.partition("__")[0]
        setattr(np, function, functools.partial(globals()[name], np, getattr(np, function)))


def take__clips_negative_indices(np, real, x, index, *args, **options):
    real(x, index, *args, **options)
    return real(x, np.maximum(index, 0) if np.size(index) else index, *args, **options)


def take__is_wrong_at_77(np, real, x, *args, **options):
    """No generated array starts there."""
    return real(x + 1 if np.size(x) and np.ravel(x)[0] == 77 else x, *args, **options)


def take__is_slow(np, real, *args, **options):
    time.sleep(0.1)
    return real(*args, **options)


def extract__loses_an_element(np, real, mask, x):
    return real(mask, x)[1:]


def extract__raises_markup(np, real, mask, x):
    raise ValueError(NASTY)
