"""The part that runs in the user's interpreter. It needs Python 3.7 and NumPy, and no more.

It is loaded from its path under another name, so it imports nothing of gatherdiff's.
"""
