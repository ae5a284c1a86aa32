import random
import re
from pathlib import Path

import pytest

from gatherdiff.errors import UsageError
from gatherdiff.targets.spec import Spec, parse_spec


@pytest.mark.parametrize(
    ("text", "name", "version", "python", "modes"),
    [
        ("torch", "torch", None, None, ()),
        ("torch==1.5.1", "torch", "1.5.1", None, ()),
        ("torch==2.5.0+cpu:compile+cuda", "torch", "2.5.0+cpu", None, ("compile", "cuda")),
        ("paddle==3.0.0-RC1:to_static", "paddle", "3.0.0rc1", None, ("to_static",)),
        (" Torch == 1.6 : Compile + CUDA ", "torch", "1.6", None, ("compile", "cuda")),
        ("my-framework:jit", "my-framework", None, None, ("jit",)),
        ("jax@python3", "jax", None, "python3", ()),
        ("jax @ /Mes Données/bin/python : JIT", "jax", None, "/Mes Données/bin/python", ("jit",)),
        ("jax@/a:b/python", "jax", None, "/a:b/python", ()),
        ("jax@/a:b/python:jit", "jax", None, "/a:b/python", ("jit",)),
        ("jax@/bin/python:3.11", "jax", None, "/bin/python:3.11", ()),
        ("jax@/bin/python:debug:eager", "jax", None, "/bin/python:debug", ("eager",)),
        ("jax@/python@3.12/a==1/python", "jax", None, "/python@3.12/a==1/python", ()),
        (r"jax@C:\Python\python.exe", "jax", None, r"C:\Python\python.exe", ()),
    ],
)
def test_parts(text, name, version, python, modes):
    assert parse_spec(text) == Spec(text, name, version, python and Path(python), modes)


def test_home_is_expanded_and_links_are_kept(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "python").symlink_to("elsewhere")
    assert parse_spec("torch@~/python").python == tmp_path / "python"


@pytest.mark.parametrize(
    ("text", "hint"),
    [
        ("torch=1.5", "write torch==1.5"),
        ("torch===1.5", "write torch==1.5"),
        ("torch 1.5", "write torch==1.5"),
        ("torch-1.5.1", "write torch==1.5.1"),
        ("torch1.5", "write torch==1.5"),
        ("torch@1.5.1", "write torch==1.5.1"),
        ("torch:1.5.1", "write torch==1.5.1"),
        ("torch>=2", "not a range"),
        ("torch~=2.1", "not a range"),
        ("torch==2.*", "not a range"),
        ("torch==latest", "'latest' is not a version"),
        ("torch==../..", "is not a version"),
        ("torch==1.5@python", "not both"),
        ("torch==", "NAME[==VERSION"),
        ("torch,jax", "NAME[==VERSION"),
        ("torch@", "needs the path"),
        ("torch:", "a mode is missing"),
        ("torch@python:jit+", "a mode is missing"),
        ("torch:compile,cuda", "'compile,cuda' is not a mode"),
        ("torch:compile==2.0", "is not a mode"),
        ("jax:jit+JIT", "given twice"),
        ("", "name of a framework"),
        ("/usr/bin/python", "name of a framework"),
    ],
)
def test_mistakes_get_a_hint(text, hint):
    with pytest.raises(UsageError, match=re.escape(hint)) as caught:
        parse_spec(text)
    assert repr(text) in str(caught.value)


def test_any_text_is_parsed_or_refused_by_name():
    pieces = ["torch", "array-api.", "==", "1.5", "newest", "jit", "/bin", *"@:+=.,*~ -é\0\n"]
    draw, parsed, unnamed = random.Random(0), [], []
    for _ in range(5000):
        text = "torch" * draw.randrange(2) + "".join(draw.choices(pieces, k=draw.randrange(6)))
        try:
            parsed.append(parse_spec(text))
        except UsageError as error:
            unnamed += [text] * (repr(text) not in str(error))
    assert (unnamed, 500 < len(parsed) < 4500) == ([], True)
    assert [it for it in parsed if sum(map(bool, (it.version, it.python, it.channel))) > 1] == []
