"""`python -m gatherdiff`."""

from gatherdiff.cli import main

main()
