"""Checking one rule of a contract on real targets."""

from gatherdiff.judge.verdicts import judge


def check_rule(rule, specs, target, trials):
    """Its example passes on each of `specs`, and on one of them it fails without the rule."""
    needed = []
    for spec in specs:
        others = [each for each in target(spec).build.rules if each is not rule]
        for trial in trials(spec, rule.example):
            assert not trial.verdict.is_finding, (spec, trial.outcome)
            subject, lowered = trial.subject, trial.job.lowered
            expected = subject.expected.under(trial.job.build.mode.derivative)
            without = judge(subject.program, expected, lowered, trial.outcome, others)
            needed.append(without.verdict.is_finding)
    assert any(needed)
