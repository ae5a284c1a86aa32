"""The programs after which Paddle's heap cannot be trusted."""

from gatherdiff.oracle.interpreter import Expected


def may_corrupt(expected: Expected) -> bool:
    return True
