"""`run --cases` on what `record` wrote names the user's lines."""

import pytest

from commands import gatherdiff, results

pytestmark = pytest.mark.framework

OLD, NEW = "torch==1.5.1", "torch==1.6.0"
SCRIPT = """
    import torch
    x = torch.randn(8, 100)
    torch.gather(x, 1, torch.randint(0, 100, (4, 5)))
    x[:, 1:]
    torch.randn(4, 5, 6)[0, :, [0, 1]]
"""


@pytest.fixture
def replay(tmp_path):
    def run(*specs, more=("--programs", "0"), out="out"):
        targets = [word for each in specs for word in ("--target", each)]
        done = gatherdiff("run", "--cases", "recorded", *targets, "--out", out, *more, cwd=tmp_path)
        done.run = results(tmp_path / out)
        done.lines = {(*it["sites"], it["symptom"]): it for it in done.run["lines"]}
        return done

    return run


def case(folder, name, text):
    (folder / "recorded").mkdir(exist_ok=True)
    (folder / "recorded" / f"{name}.case").write_text(f"# site: {name}.py:1\n{text}")


def test_a_gather_that_an_older_release_refuses(record, replay, tmp_path):
    record(NEW, SCRIPT)
    same, alone, both = replay(NEW), replay(OLD, out="alone"), replay(NEW, OLD)
    assert (same.returncode, same.lines) == (0, {})
    assert '<failure message="now-rejects"' in (tmp_path / "alone" / "junit.xml").read_text()
    assert "Nothing new" not in (tmp_path / "alone" / "summary.md").read_text()
    for done in alone, both:
        assert (done.returncode, [*done.lines]) == (1, [("main.py:3", "now-rejects")])
        assert done.stdout.startswith("main.py:3  now-rejects")
        assert "torch.gather(x[:2], 1, i)" in done.stdout
    assert [(it["kind"], it["sites"]) for it in both.run["changes"]] == [
        ("now-rejects", ["main.py:3"])
    ]
    assert (both.run["cases"], both.run["findings"]) == (3, [])


def test_the_release_that_is_left_behind_need_not_be_like_the_recording(replay, tmp_path):
    text = 'x = arange((2, 2), "int64")\ni = array([[0]], "int64")\ny = gather(x, 0, i)'
    case(tmp_path, "train", text)
    assert [*replay(OLD, NEW).lines] == [("train.py:1", "now-accepts")]
    assert [*replay(OLD, f"{OLD}:script").lines] == [("train.py:1", "now-rejects")]


def test_another_framework_gets_what_to_write(record, replay):
    record(NEW, SCRIPT)
    done = replay(NEW, "numpy")
    assert [*done.lines] == [("main.py:3", "unsupported"), ("main.py:5", "result-changed")]
    assert "np.take_along_axis(x[:2], i, 1)" in done.lines["main.py:3", "unsupported"]["instead"]
    assert "x[0][:, [0, 1]]" in done.lines["main.py:5", "result-changed"]["instead"]
    assert done.returncode == 1


def test_a_known_issue_comes_first_and_only_where_it_bites(replay, tmp_path):
    filled = 'x = zeros((1,), "float32")\nv = array(5, "float32")\ni = array([0, 0], "int64")\n'
    filled += 'y = put(x, i, v, 0, via="index_fill")\n'
    case(tmp_path, "train", filled)
    case(tmp_path, "again", filled)
    case(tmp_path, "serve", filled + 'switch("no_gradients")')
    done = replay(NEW)
    assert done.stdout.startswith("again.py:1, train.py:1  wrong-gradient")
    assert "issues/57006" in done.stdout
    assert [(it["status"], it["sites"]) for it in done.run["findings"]] == [
        ("known", ["again.py:1", "train.py:1"])
    ]
    assert (done.returncode, done.run["cases"]) == (0, 2)


def test_a_line_that_was_not_checked_is_named(replay, tmp_path):
    case(tmp_path, "beam", 'x = arange((3,), "float32")\ny = topk(x, 2, via="topk")')
    assert f"No spelling on {NEW}, so not checked there: beam.py:1" in replay(NEW).stdout


def test_a_change_against_a_baseline_has_its_line(record, replay):
    record(NEW, SCRIPT)
    replay(NEW, out="first")
    done = replay(OLD, more=("--programs", "0", "--baseline", "first"))
    assert [it["sites"] for it in done.run["changes"]] == [["main.py:3"]]
    assert [it["id"] for it in done.run["lines"]] == [done.run["changes"][0]["id"]]


def test_a_bug_one_index_away_is_found_near_the_call(replay, tmp_path):
    text = 'x = zeros((3,), "float32")\nv = array(5, "float32")\ni = array([0, 2], "int64")\n'
    case(tmp_path, "train", text + 'y = put(x, i, v, 0, via="index_fill")\n')
    done = replay(NEW, more=("--near", "--programs", "60"))
    (found,) = (it for it in done.run["findings"] if it["verdict"] == "wrong-gradient")
    assert (found["sites"], found["near"], done.lines) == ([], ["train.py:1"], {})
    assert [*done.run["targets"][0]["spellings"]] == ["put/index_fill"]


def test_near_needs_recorded_cases(tmp_path):
    done = gatherdiff("run", "--near", "--target", "numpy", cwd=tmp_path)
    assert (done.returncode, "--near needs" in done.stderr) == (2, True)


@pytest.mark.slow
def test_cases_with_and_without_gradients_share_a_graph(replay, tmp_path):
    for k in range(4):
        text = f'x = arange((4,), "float32")\ny = x[{k}:]\n'
        case(tmp_path, f"line{k}", text + 'switch("no_gradients")' * (k % 2))
    done = replay("jax==0.10.2:jit")
    assert (done.returncode, done.run["targets"][0]["counts"]) == (0, {"agrees": 4})
