"""The examples in the README and the manual, run as written, each page in an empty folder."""

import dataclasses
import doctest
import inspect
import pydoc
import re
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

import testsize as ts
from benchmarks import ignoring_clusters
from testsize.cli import main
from testsize.metrics import METRICS

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").rglob("*.md"))]
API = re.findall(r"^   ~?([\w.]+)$", (ROOT / "docs/api.md").read_text(encoding="utf-8"), re.MULTILINE)
LOOSELY = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```$", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "pycon")], ids=lambda page: page.name)
def test_python_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    examples = doctest.DocTestParser().get_doctest("\n".join(blocks(page, "pycon")), {}, page.name, str(page), 0)
    assert doctest.DocTestRunner(optionflags=LOOSELY).run(examples).failed == 0


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "(?:sh|console)")], ids=lambda page: page.name)
def test_commands(page, tmp_path, monkeypatch):
    """Every `testsize` command succeeds, with the example as `cohort.csv`, and prints any lines shown under it."""
    monkeypatch.chdir(tmp_path)
    ts.example().to_csv("cohort.csv", index=False)
    text = "\n$ \n".join(blocks(page, "(?:sh|console)")).replace("\\\n", "")
    for command, shown in re.findall(r"^(?:\$ )?testsize (.*)\n((?:(?!\$ |testsize ).*\n)*)", text, re.MULTILINE):
        command, _, target = command.partition(" > ")
        if not command.startswith("app"):  # a server, which has tests of its own
            found = CliRunner().invoke(main, shlex.split(command, comments=True))
            assert found.exit_code == 0, (command, found.output)
            if target:
                Path(target).write_text(found.stdout, encoding="utf-8")
            printed = " ".join(found.stdout.split())
            for line in shown.splitlines():
                assert line == "..." or line.startswith("#") or " ".join(line.split()) in printed


@pytest.mark.parametrize("from_a_file", [False, True])
@pytest.mark.parametrize("page", sorted((ROOT / "docs/recipes").glob("*.md")), ids=lambda page: page.name)
def test_a_recipe_prints_what_it_shows(page, from_a_file, tmp_path, monkeypatch, capsys):
    """As written, and with its table read from a file, as it tells the reader to do."""
    monkeypatch.chdir(tmp_path)
    (script,), (shown,) = blocks(page, "python"), blocks(page, "text")
    if from_a_file:
        example = re.search(r"ts\.example\(.*?\)", script)[0]
        eval(example).to_csv("own.csv", index=False)
        script = script.replace(example, 'ts.read_table("own.csv")')
    exec(script, {})
    printed = capsys.readouterr().out
    assert doctest.OutputChecker().check_output(shown, printed, LOOSELY), printed
    assert f"(docs/recipes/{page.name})" in PAGES[0].read_text(encoding="utf-8")


@every_page
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8")):
        assert (page.parent / target).exists()


def test_the_calls_for_newcomers_run():
    table = ts.example()
    names = {"ts": ts, "table": table, "labels": table["p"].head(60) > 0.5, "function": lambda y, p: abs(y - p).mean()}
    calls = re.findall(r"`(ts\.[^`]*)`", (ROOT / "docs/coming-from.md").read_text(encoding="utf-8"))
    found = [eval(call, names | dict(table.head(60).items())) for call in calls if "..." not in call]
    assert len(found) > 10
    assert [plan.rows for plan in found[:5]] == pytest.approx([2135, 1049, 347, 422, 557], abs=2)  # as R's tools give


def test_ci_runs_the_readmes_test_command():
    command = next(line for block in blocks(PAGES[0], "sh") for line in block.splitlines() if "pytest" in line)
    assert command in (ROOT / ".ci/run").read_text()


def test_the_readmes_picture_is_what_the_package_gives():
    stated = re.search(r"(\d+)% hold the true AUC. Counting donors, (\d+)% do", PAGES[0].read_text(encoding="utf-8"))
    limits = ignoring_clusters.simulate(ignoring_clusters.STUDIES)
    coverage = 100 * ignoring_clusters.holds_truth(limits).mean(axis=1)
    assert coverage.tolist() == pytest.approx([int(share) for share in stated.groups()], abs=0.5)


def test_the_reference_names_every_metric_and_command():
    text = (ROOT / "docs/reference.md").read_text(encoding="utf-8")
    assert [name for name in (*METRICS, *main.commands) if not re.search(rf"`(testsize )?{name}\b", text)] == []


def test_the_api_lists_every_public_name():
    assert sorted(name for name in API if "." not in name) == sorted(ts.__all__)


@pytest.mark.parametrize("name", API)
def test_a_docstring_explains_every_parameter_or_field(name):
    public = pydoc.locate(f"testsize.{name}")
    text = inspect.getdoc(public) + "\n" + inspect.getdoc(ts.Interval) * (public is ts.Comparison)
    headings = re.findall(r"^([\w*]+(?:, [\w*]+)*)\n {4}", text, re.MULTILINE)
    if dataclasses.is_dataclass(public):  # what its JSON holds
        wanted = {field.name for field in dataclasses.fields(public) if field.repr and not field.metadata}
    else:
        wanted = set() if inspect.isclass(public) else set(inspect.signature(public).parameters) - {"options"}
    assert wanted - set(", ".join(headings).split(", ")) == set()
    assert ">>>" in text or name not in ts.__all__
