"""Runs as a target's interpreter starts, and plants the bugs that GATHERDIFF_PLANTED names."""

import os

if os.environ.get("GATHERDIFF_PLANTED"):
    import torch_bugs

    torch_bugs.plant(os.environ["GATHERDIFF_PLANTED"].split(","))
