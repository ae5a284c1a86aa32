"""Where RETURNN documents another rule than NumPy's."""

from gatherdiff.adapters.contract import Rule

CONTRACT: tuple[Rule, ...] = ()
