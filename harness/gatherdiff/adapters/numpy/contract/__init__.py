"""Where NumPy's functions differ from the operations that they stand in for, or did before."""

from gatherdiff.adapters.numpy.contract import functions, older

CONTRACT = (*older.RULES, *functions.RULES)
