"""What `record` says once the command has ended."""

from pathlib import Path

from gatherdiff.record.cases import UNSAID, Recording, unsaid_line
from gatherdiff.report.phrases import many
from gatherdiff.report.text import printable

_MOST_NAMED = 8
_NO_FRAMEWORK = (
    "No Python process imported torch, JAX, Paddle or TensorFlow. "
    "One that is started with -I, -E or -S, or without PYTHONPATH, is not seen."
)


def recording_summary(made: Recording, folder: Path, others: int) -> str:
    seen, sites = made.seen, {each.call for each in made.sites}
    lines = [
        f"Recorded {many(len(made.cases), 'case')} from {many(len(sites), 'line')} in {folder}."
    ]
    if others:
        lines.append(
            f"It also holds {many(others, 'earlier case')}. Delete any that are out of date."
        )
    lines += [f"{name} was not recorded: {reason}" for name, reason in seen.failed.items()]
    lines += [_NO_FRAMEWORK] * (not seen.blind and not seen.failed)
    if made.unsaid:
        lines.append(
            f"Not recorded: {many(made.unsaid.total(), 'call')}, listed in {folder / UNSAID}."
        )
        lines += [f"  {unsaid_line(*each)}" for each in made.unsaid.most_common(_MOST_NAMED)]
    lines += [f"Never seen in {name}: {blind}." for name, blind in sorted(seen.blind.items())]
    if made.cases:
        lines.append(f"To replay: gatherdiff run --cases {folder} --programs 0 -t OLD -t NEW")
    return printable("\n".join(lines))
