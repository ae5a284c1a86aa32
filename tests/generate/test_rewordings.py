from gatherdiff.generate.rewordings import rewordings
from gatherdiff.generate.stream import Stream
from gatherdiff.language.parser import parse
from gatherdiff.language.printer import show
from gatherdiff.oracle.interpreter import evaluate


def test_rewordings_are_programs_and_most_keep_the_answer():
    kept = []
    for drawn in map(Stream(0).drawn, range(750)):
        for program in rewordings(drawn.program, drawn.expected):
            new, old = evaluate(parse(show(program))).output, drawn.expected.output
            if old is not None:
                same = new is not None and new.shape == old.shape
                kept.append(same and not drawn.expected.wrong_values(new.data).any())
    assert sum(kept) > 0.8 * len(kept) > 300
