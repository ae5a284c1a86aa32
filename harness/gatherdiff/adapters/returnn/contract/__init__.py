"""Where RETURNN documents another rule than NumPy's, or leaves the matter to its back end."""

from gatherdiff.adapters.returnn.contract import back_ends, frontend

CONTRACT = (*frontend.RULES, *back_ends.RULES)
