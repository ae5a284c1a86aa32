"""The program language: its tree, its parser and its printer."""
