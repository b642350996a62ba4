"""Messages name options as data: in the source, through Python, and as each command spells them."""

import ast
import copy
import inspect
import json
import pickle
import re
import shlex
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

import testsize as ts
from testsize.cli import main
from testsize.cli.flags import spelling
from testsize.display.document import Document, Notes, Table, respelled
from testsize.inputs.tables import TableFile
from testsize.intervals.request import Options
from testsize.support.messages import Message, Option, joined, options_in, worded
from testsize.support.wording import capitalised, listed

PACKAGE = Path(ts.__file__).parent
TREES = {path.relative_to(PACKAGE).as_posix(): ast.parse(path.read_text()) for path in PACKAGE.rglob("*.py")}
PUBLIC = [getattr(ts, name) for name in ts.__all__]
FUNCTIONS = [*filter(inspect.isfunction, PUBLIC), ts.Plan.curve, ts.Plan.vary, TableFile.save]
KEYWORDS = {*Options.__annotations__, *(name for each in FUNCTIONS for name in inspect.signature(each).parameters)}
CHECKERS = {"Option": 0, "number": 0, "whole_number": 0, "choice": 0, "required": 0, "missing": 0, "column_of": 2}

ANY = "|".join(KEYWORDS - {"options", "table", "plan"})
BY_HAND = re.compile(
    rf"(?<![\w(.])({ANY})=|\b({'|'.join(name for name in KEYWORDS if '_' in name)})\b"
    rf"|\b([Gg]ive|[Ll]eave out|[Nn]ame (it|them|that column) with) ({ANY})([.,;:]| too| or| and)"
    rf"|\b(it|them|that) as ({ANY})\b|(^|\. )({ANY}) (must|needs|is for|takes|cannot)\b"
)
# These write Python for the user to run, or speak of the user's own function.
CODE = re.compile(r"\w\(.*=|pos_label=1, censored=0|must take a sample_weight argument")
NO_PROSE = ("cli/", "planning/words/calls.py", "display/earlier.py")  # flags, calls and the keys of files


def sentences(node):
    """The text of each string that is no docstring, with a mark for each value that is filled in."""
    if isinstance(node, ast.JoinedStr):
        yield node.lineno, "".join(part.value if isinstance(part, ast.Constant) else "…" for part in node.values)
    elif isinstance(node, ast.Constant) and isinstance(node.value, str):
        yield node.lineno, node.value
    elif not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)):
        for child in ast.iter_child_nodes(node):
            yield from sentences(child)


def written_options():
    """Each option that the library names outright, with its value if that is written out too."""
    for path, tree in TREES.items():
        for call in (node for node in ast.walk(tree) if isinstance(node, ast.Call) and not path.startswith("cli/")):
            function = ast.unparse(call.func).rpartition(".")[2]
            arguments = call.args[CHECKERS[function] :] if function in CHECKERS else []
            if arguments and isinstance(arguments[0], ast.Constant) and str(arguments[0].value).isidentifier():
                advised = function == "Option" and isinstance(arguments[-1], ast.Constant | ast.Tuple)
                yield path, Option(*map(ast.literal_eval, arguments[: 1 + advised]))


def test_no_message_spells_a_keyword_by_hand():
    found = [
        f"{path}:{line}: {text}"
        for path, tree in TREES.items()
        for line, text in sentences(tree)
        if " " in text.strip() and BY_HAND.search(text) and not (CODE.search(text) or path.startswith(NO_PROSE))
    ]
    assert not found, "\n".join(found)


@pytest.mark.parametrize(
    "text", ['Use na="text".', "Say which with pos_label.", "It is clustered. Give icc.", "prevalence must be under 1"]
)
def test_the_scan_knows_a_keyword_spelled_by_hand(text):
    assert BY_HAND.search(text)


def test_every_option_is_a_keyword_of_a_public_function():
    found = list(written_options())
    assert len(found) > 300
    assert not [(path, option) for path, option in found if option.name not in KEYWORDS]


@pytest.mark.parametrize("command", ["plan", "split", "audit", "evaluate"])
def test_each_command_spells_every_option_as_a_flag_that_takes_its_value(command):
    spell, in_python = spelling(main.commands, command), set()
    for _, option in written_options():
        owner, flags = re.fullmatch(r"(?:(\w+)'s )?(.*)", spell(option)).groups(command)
        if owner == "Python":
            in_python.add(option.name)
        elif option.value is not ...:
            parser = main.commands[owner]
            given = parser.make_context(owner, shlex.split(flags), resilient_parsing=True)
            assert not given.args and given.params != parser.make_context(owner, [], resilient_parsing=True).params
        elif flags != "METRIC":
            assert any(flags in each.opts for each in main.commands[owner].params)
    # No command reaches the functions that have these.
    assert in_python <= {
        *("table", "source", "only", "estimator", "X", "refits", "argument", "vary", "min_events"),
        *("test_share", "fewer_than", "cases", "se"),
    }


@pytest.mark.parametrize(
    ("command", "option", "typed"),
    [
        ("evaluate", Option("pos_label"), "--pos-label"),
        ("evaluate", Option("sheet", "Q1 (it's final)"), """--sheet 'Q1 (it'"'"'s final)'"""),
        ("evaluate", Option("cluster", ["site", "patient id"]), "--cluster site --cluster 'patient id'"),
        ("evaluate", Option("cluster", None), "--independent"),
        ("evaluate", Option("fold", False), "--no-fold"),
        ("evaluate", Option("bounds", (0, 1)), "--bounds 0 1"),
        ("evaluate", Option("censored", 0), "--censored 0"),
        ("evaluate", Option("folds", "site"), "split's --folds site"),
        ("split", Option("overwrite", True), "--overwrite"),
        ("split", Option("icc"), "plan's --icc"),
        ("plan", Option("paired", False), "--unpaired"),
        ("plan", Option("targets"), "--target"),
        ("plan", Option("refits", False), "Python's refits=False"),
    ],
)
def test_an_option_is_spelled_as_it_is_typed(command, option, typed):
    assert spelling(main.commands, command)(option) == typed


ADVICE = Message("use ", Option("na", "text"), ".")


@pytest.mark.parametrize(
    "change",
    [
        lambda text: "So " + text + " Then go on.",
        lambda text: joined(" ", ["First.", text]),
        lambda text: listed(["this", text]),
        capitalised,
        copy.deepcopy,
        lambda text: pickle.loads(pickle.dumps(text)),
        lambda text: pickle.loads(pickle.dumps(ts.UndefinedMetricError(text, estimate=0.5))).message,
        lambda text: pickle.loads(pickle.dumps(ts.UnreachableError(text, "sites", 3))).message,
    ],
)
def test_options_survive(change):
    assert options_in(change(ADVICE)) == (Option("na", "text"),)
    assert 'se na="text".' in change(ADVICE)


def test_a_document_is_respelled_in_every_block_and_users_text_is_not():
    document = Document("rng=3", [Notes([ADVICE]), Table(["pos_label"], [[ADVICE]])])
    notes, table = (found := respelled(document, lambda option: option.name.upper())).blocks
    assert (found.title, notes.items, table.columns, table.rows) == ("rng=3", ["use NA."], ["pos_label"], [["use NA."]])


TABLE = ts.example()
NAMED = {"y": "y", "pred": "p", "cluster": "donor"}


@pytest.mark.parametrize(
    ("call", "options"),
    [
        (lambda: ts.plan("auc", expected=0.8, prevalence=20, margin=0.05), [Option("prevalence")]),
        (lambda: ts.plan("auc", expected=0.8, margin=0.05), [Option("prevalence"), Option("pilot")]),
        (lambda: ts.interval("auc", ["a", "b"], [0.1, 0.9]), [Option("pos_label")]),
        (lambda: ts.interval("auc", [0, 1, 1], [0.1, 0.9, None]), [Option("nan_policy", "omit")]),
        (lambda: ts.interval("log_loss", [0, 1, 1], [0.1, 0.9, 0.0]), [Option("clip", 0.001)]),
        (lambda: ts.evaluate(TABLE, **NAMED, by="gender"), [Option("by")]),
        (lambda: ts.evaluate(TABLE, y="y", pred="p"), [Option("cluster", "donor"), Option("cluster", None)]),
        (lambda: ts.split(TABLE, test=0.2, test_rows=9), [Option("test"), Option("test_rows")]),
        (
            lambda: ts.split(TABLE, site="hospital", test=0, folds="site", inner_folds=4),
            [Option("inner_folds")],
        ),
    ],
)
def test_an_error_carries_its_options(call, options):
    with pytest.raises(ts.InputError) as caught:
        call()
    assert list(caught.value.options) == options
    assert str(caught.value) == worded(caught.value.message, str)


def test_a_result_keeps_the_options_of_its_reasons_and_notes_and_its_data_are_plain():
    certain = TABLE.assign(p=np.where(TABLE.index == TABLE["y"].idxmax(), 0.0, TABLE["p"]))
    report = ts.evaluate(certain, **NAMED, metrics=["auc", "log_loss"])
    reason = pickle.loads(pickle.dumps(report["log_loss"])).reason
    assert options_in(reason) == (Option("clip", 0.001),)
    assert Option("unit", "cluster_mean") in [option for note in report.notes for option in options_in(note)]
    assert {type(note) for note in report.to_dict()["notes"]} == {str}


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def invoke(table, line):
        table.to_csv("in.csv", index=False)
        result = CliRunner().invoke(main, shlex.split(line))
        return " ".join(result.output.split())

    return invoke


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("plan auc --expected 0.8 --prevalence 20 --margin 0.05", "--prevalence must be"),
        ("plan accuracy --expected 0.8 --cluster-size 5 --margin 0.05", "needs --icc"),
        ("plan accuracy --expected 0.9 --expected 0.8 --unpaired --power 0.8 --looks 3", "with --unpaired"),
        ("plan mse --expected 2 --margin 0.3", "give --sd"),
        ("split in.csv --cluster sex --cluster donor", "Otherwise use --cluster donor"),
        ("split in.csv --cluster donor --test-sites 2", "needs --site and --claim new_sites"),
        ("split in.csv --cluster donor --test-rows 5000", "for --test-rows 5000"),
        ("evaluate in.csv --y sex --pred p --cluster donor", "with --pos-label"),
        ("evaluate in.csv --y y --pred p", "--cluster donor, or say that rows are independent with --independent"),
        ("evaluate in.csv --y y --pred p --cluster donor --require 'aux>0.7'", "in --require 'aux>0.7' must"),
    ],
)
def test_a_command_names_its_flags(run, line, said):
    assert said in run(TABLE, line)


def test_printed_notes_name_flags_while_json_and_files_keep_pythons_words(run):
    table, line = TABLE.assign(partition=np.where(TABLE.index % 5, "train", "test")), "audit in.csv --save audit.md"
    assert "--time date" in run(table, line)
    assert 'time="date"' in Path("audit.md").read_text()
    assert any('time="date"' in note for note in json.loads(run(table, line + " --json"))["notes"])


@pytest.mark.parametrize("name", ["rng=3", "pos_label", 'na="text"'])
def test_a_column_that_is_named_like_an_option_stays_as_typed(run, name):
    table = TABLE.assign(**{name: TABLE["p"].where(TABLE.index > 0)})
    said = run(table, f"evaluate in.csv --y y --pred {shlex.quote(name)} --cluster donor")
    assert f"{name} has 1 missing value" in said and "--nan-policy omit" in said


def test_classes_that_a_message_asks_for_can_be_listed_in_the_command(run):
    table = TABLE.assign(grade=TABLE.index % 3 + 1, called=TABLE.index % 3)
    line = "evaluate in.csv --y grade --pred called --outcome multiclass --independent --metrics accuracy"
    assert "list them all in --labels" in run(table, line)
    assert json.loads(run(table, line + " --labels 0,1,2,3 --json"))["metrics"]["accuracy"]["estimate"] == 0
