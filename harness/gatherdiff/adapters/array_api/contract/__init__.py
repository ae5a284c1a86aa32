"""What revision 2025.12 of the standard leaves to each library."""

from gatherdiff.adapters.array_api.contract import arguments, dtypes, keys

CONTRACT = (*keys.RULES, *dtypes.RULES, *arguments.RULES)
