"""Output is read back with independent parsers: markdown-it, html.parser, csv and Chromium."""

import csv
import io
import json
import shutil
from dataclasses import dataclass
from html.parser import HTMLParser

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from testsize import InputError
from testsize.display import export, terminal, theme
from testsize.display.document import Code, Document, Figure, Heading, Notes, Paragraph, Table
from testsize.display.export import draw
from testsize.display.spreadsheet import as_csv
from testsize.support.results import Result

LABEL = "</script><b>a</b> &amp; [red]*b*[/red] | `c` :smile: $d$ %{x}"
NUMBERS = ["-0.012 (-0.101 to 0.077)", "1,204,000", "0.791 to 0.884"]
TABLE = Table(["Metric", "Gap to the rest", "Rows", "95% interval"], [["Calibration intercept", *NUMBERS]])


def everywhere(text):
    blocks = [Heading(text), Paragraph(text), Paragraph(text, lead=True), Notes([text]), Table([text], [[text]], text)]
    return Document(text, blocks)  # which shows the text 8 times


def figure():
    drawn = theme.figure(xaxis_title=theme.label(LABEL), showlegend=True)
    return drawn.add_bar(x=["007", "7"], y=[1, 2], name=theme.label(LABEL), hovertemplate=theme.label(LABEL))


class Shown(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.texts = set(), []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, data):
        self.texts.append(data)


@dataclass(frozen=True)
class Sentence(Result):
    estimate: float = -0.5


class Tabular(Sentence):
    def to_frame(self):
        return pd.DataFrame({"estimate": [self.estimate]}, index=pd.Index(["auc"], name="metric"))


@pytest.fixture
def describe_as(monkeypatch):
    def use(document):
        for module in (export, terminal):
            monkeypatch.setattr(module, "describe", lambda result: document)

    return use


def test_bare_sentences_are_not_wrapped_or_decorated():
    long = "word " * 60 + "end."
    assert draw(Document("", [Paragraph(long, lead=True), Paragraph("Two.")]), "text") == f"{long}\nTwo."


def test_labels_stay_text():
    assert draw(everywhere(LABEL), "text").count(LABEL) == 8
    for form in ("html", "notebook"):
        page = Shown(draw(everywhere(LABEL), form))
        assert sum(text.strip() == LABEL for text in page.texts) == (9 if form == "html" else 8)
        assert not page.tags & {"b", "script"}


@settings(derandomize=True, deadline=None, max_examples=300)
@given(
    st.lists(st.sampled_from([*"\\`*_[]()<>&|~#!-+=.:1a ", "&lt;", "1. ", "---", "http://a"]), min_size=1, max_size=8)
)
def test_markdown_shows_any_label_as_it_is(pieces):
    label = "".join(pieces).strip() or "a"
    html = MarkdownIt().enable(["table", "strikethrough"]).render(draw(everywhere(label), "markdown"))
    assert [text for text in Shown(html).texts if text.strip()] == [label] * 8


def test_code_cannot_close_its_own_fence():
    code = "a\n```\n# b"
    assert MarkdownIt().parse(draw(Document("", [Code(code)]), "markdown"))[0].content == code + "\n"


@pytest.mark.parametrize("form", ["text", "markdown", "html", "notebook"])
def test_control_codes_are_spelled_out(form):
    label = "a\x1b[2J\x9b\x07\u202e"
    drawn = draw(Document(label, [*everywhere(label).blocks, Code(label)]), form)
    assert not set(drawn) & set("\x1b\x9b\x07\u202e")
    assert "x1b" in drawn


@pytest.mark.parametrize("width", [10, 40, 60, 200])
def test_a_terminal_never_cuts_or_wraps_a_number(width, describe_as, capsys, monkeypatch):
    for name, value in {"FORCE_COLOR": "1", "TERM": "xterm", "COLUMNS": str(width)}.items():
        monkeypatch.setenv(name, value)
    describe_as(Document("Title", [TABLE, Notes(["a fairly long note " * 9], warning=True)]))
    terminal.show(Sentence())
    printed = terminal.Text.from_ansi(capsys.readouterr().out).plain
    assert all(number in printed for number in NUMBERS)
    assert max(map(len, printed.splitlines())) <= max(width, 42)  # the name beside the widest number


def test_a_pipe_gets_the_plain_text_whatever_its_encoding(describe_as, monkeypatch):
    for name in ("FORCE_COLOR", "FORCE_COLOR"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("COLUMNS", "20")
    monkeypatch.setattr("sys.stdout", pipe := io.TextIOWrapper(io.BytesIO(), "ascii"))
    describe_as(Document("Zürich", [TABLE]))
    terminal.show(Sentence())
    assert pipe.buffer.getvalue().decode() == str(Sentence()).replace("ü", "\\xfc") + "\n"


def test_only_a_page_with_figures_draws_them():
    plain = Document("Title", [Figure(lambda: pytest.fail("drawn"), "Caption")])
    assert all("Caption" not in draw(plain, form) for form in ("text", "markdown", "notebook"))
    assert "<script" not in draw(everywhere("a"), "html")
    one, two = (len(draw(Document("", [Figure(figure, "")] * count), "html")) for count in (1, 2))
    assert one > 1_000_000
    assert two - one < 5_000


def test_a_notebook_s_styles_reach_only_the_result():
    rules = Shown(draw(everywhere("a"), "notebook")).texts[0].strip().splitlines()
    assert rules
    assert all(part.strip().startswith(".testsize") for rule in rules for part in rule.split("{")[0].split(","))


def test_a_page_works_offline_and_fits_a_phone(tmp_path):
    from playwright.sync_api import sync_playwright

    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs Chromium on PATH")
    path = tmp_path / "page.html"
    path.write_text(draw(Document("Title", [TABLE, Figure(figure, "Caption")]), "html"), encoding="utf-8")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page(viewport={"width": 360, "height": 900})
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(path.as_uri())
        assert page.locator(".legendtext").text_content() == page.locator(".xtitle").text_content() == LABEL
        assert page.locator(".xtick text").all_text_contents() == ["007", "7"]
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        page.evaluate("Plotly.Fx.hover('figure-1', [{curveNumber: 0, pointNumber: 0}])")
        assert page.locator(".hovertext .nums").text_content() == LABEL
        assert requests == [path.as_uri()]


def test_csv_has_no_formulas_and_keeps_its_numbers():
    frame = pd.DataFrame(
        {
            "=name": ["=1+1", " +A1", "@x", "a;-b", "-1"],
            "low": [-0.1 - 0.2, -1e-9, float("-inf"), None, 2],
            "n": range(5),
        }
    )
    assert list(csv.reader(io.StringIO(as_csv(frame)))) == [
        ["'=name", "low", "n"],
        ["'=1+1", "-0.30000000000000004", "0"],
        ["' +A1", "-1e-09", "1"],
        ["'@x", "", "2"],
        ["a;'-b", "", "3"],
        ["-1", "2.0", "4"],
    ]


def test_the_ending_picks_the_form(tmp_path, describe_as):
    describe_as(Document("Title", []))
    starts = {"a.HTML": "<!DOCTYPE", "a.md": "# Title", "a.txt": "Title\n", "a.csv": "metric,estimate\nauc,-0.5\n"}
    for name, start in starts.items():
        Tabular().save(tmp_path / name)
        assert (tmp_path / name).read_text().startswith(start)
    Sentence().save(tmp_path / "a.json")
    assert json.loads((tmp_path / "a.json").read_text()) == {"estimate": -0.5}
    for name, message in {"a.pdf": r"\.html, \.md", "a.csv": "not a table", "absent/a.md": "folder"}.items():
        with pytest.raises(InputError, match=message):
            Sentence().save(tmp_path / name)
