"""From raw mismatches to findings: confirm, reduce, group, match known issues, and reproduce."""
