"""Results on the page. Every string of a result may hold a user's labels, and stays text."""

import html
import secrets
from collections import ChainMap
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from itertools import groupby
from typing import Any, Literal, TypeVar, cast

import streamlit as st

import testsize as ts
from testsize.display.document import Block, Document, Figure, Paragraph, respelled, visible
from testsize.display.export import draw
from testsize.display.markdown import escaped
from testsize.display.theme import CONFIG
from testsize.support.messages import options_in, worded
from testsize.support.results import Result
from testsize.support.wording import listed
from ui.choices import choices
from ui.fields import page, spelled
from ui.form import Form
from ui.recipe import Recipe

Found = TypeVar("Found")
Tone = Literal["good", "caution", "bad"]
DOWNLOAD = "download-"  # starts each download's key, by which page.js knows it
MEDIA = {"html": "text/html", "csv": "text/csv", "json": "application/json"}


def heading(title: str, purpose: str) -> None:
    st.title(title, anchor=False)
    st.caption(purpose)


def answer(sentence: str, tone: Tone = "good") -> None:
    text = visible(worded(sentence, partial(spelled, fields=page().fields)))
    st.html(f'<p class="answer" data-tone="{tone}" role="status">{html.escape(text)}</p>')


def show(blocks: Iterable[Block]) -> None:
    document = respelled(Document("", list(blocks)), partial(spelled, fields=page().fields))
    for is_figure, run in groupby(document.blocks, lambda block: isinstance(block, Figure)):
        if not is_figure:
            st.html(draw(Document("", list(run)), "notebook"))
            continue
        for block in run:
            assert isinstance(block, Figure)
            st.plotly_chart(block.draw(), theme=None, config=CONFIG, alt=block.caption)
            st.caption(escaped(block.caption))


def lead_of(document: Document) -> Paragraph:
    return next(block for block in document.blocks if isinstance(block, Paragraph) and block.lead)


def body_of(document: Document) -> list[Block]:
    lead = lead_of(document)
    return [block for block in document.blocks if block is not lead]


def tabs(key: str, contents: Mapping[str, Callable[[], None]]) -> None:
    """Only the open tab is drawn, so a figure costs nothing until someone looks."""
    for tab, fill in zip(st.tabs(list(contents), key=key, on_change="rerun"), contents.values(), strict=True):
        if tab.open:
            with tab, messages():
                fill()


def reproduction(methods: str, recipe: Recipe) -> None:
    st.subheader("Methods paragraph", anchor=False)
    st.code(visible(methods), language=None, wrap_lines=True)
    calls(recipe)


def calls(recipe: Recipe) -> None:
    st.subheader("The same in Python", anchor=False)
    st.code("\n".join(["import testsize as ts", "", *recipe.python]), language="python")
    if recipe.shell:
        st.subheader("The same on the command line", anchor=False)
        st.code("\n".join(recipe.shell), language="bash")


def download(label: str, name: str, content: Callable[[], str | bytes] | str | bytes, **looks: Any) -> None:
    """The file is made by the redraw that the press causes, so it holds whatever was typed just before."""
    if not st.button(label, key=f"{DOWNLOAD}{label}-{name}", icon=":material/download:", **looks):
        return
    media = MEDIA.get(name.rpartition(".")[2], "application/octet-stream")
    file = content() if callable(content) else content
    st.download_button(name, file, name, media, key=f"delivery-{secrets.token_hex()}", on_click="ignore")


def _download_pressed() -> bool:
    return any(st.session_state[key] for key in st.session_state if str(key).startswith(DOWNLOAD))


def download_result(label: str, name: str, result: Result, **looks: Any) -> None:
    """The file is made when it is asked for, in the form that `name` ends with."""
    from testsize.display.export import form_of, render

    download(label, name, partial(render, result, form_of(name)), **looks)


@contextmanager
def messages(*forms: Form) -> Iterator[None]:
    """The library's refusals appear here, in the page's words. Where two inputs share a keyword, `forms` decide."""
    try:
        yield
    except ts.InputError as error:
        refusal(error.message, *forms)


def refusal(message: str, *forms: Form) -> None:
    """Shows the message and, by drawing the page again if need be, each input that it names."""
    fields, chosen = ChainMap(*(form.fields for form in forms), page().fields), choices()
    named = {option.name for option in options_in(message)}
    folds = {fields[name].fold for name in named if name in fields} - {""}
    if sum(form.ask_for(named) for form in forms) or not folds <= chosen.opened:
        chosen.opened |= folds
        st.rerun()
    lines = worded(message, partial(spelled, fields=fields)).splitlines()
    if folds:
        lines.append(f"Look under {listed(f'“{title}”' for title in sorted(folds))}.")
    st.error("\n\n".join(map(escaped, lines)))


@contextmanager
def progress(task: str) -> Iterator[None]:
    """A bar that follows the library's work. Changing an input ends the work at its next step."""
    place, shown = st.empty(), (task, 0)
    place.progress(0, task)

    def watch(step: str, share: float) -> None:
        nonlocal shown
        if (step, int(100 * share)) != shown:
            shown = step, int(100 * share)
            place.progress(shown[1], escaped(step))

    try:
        with ts.watch_progress(watch):
            yield
    finally:
        place.empty()


def remembered(slot: str, inputs: object, work: Callable[[], Found]) -> Found:
    """This visitor's last result or refusal in `slot` if it came from these very inputs, and otherwise `work`'s."""
    if not _holds(slot, inputs):
        try:
            st.session_state[slot] = inputs, work()
        except ts.InputError as error:
            st.session_state[slot] = inputs, ts.InputError(error.message)  # without the frames, which hold the table
    found = st.session_state[slot][1]
    if isinstance(found, ts.InputError):
        raise ts.InputError(found.message)
    return cast(Found, found)


def forget_result(form: Form) -> None:
    """Brings back the button of `on_request`, though no input has changed."""
    st.session_state.pop(f"{form.scope}.result", None)


def _holds(slot: str, inputs: object) -> bool:
    return slot in st.session_state and st.session_state[slot][0] == inputs


def on_request(
    form: Form,
    also: object,
    action: str,
    prompt: str,
    work: Callable[[], Found],
    ready: bool = True,
    logged: bool = False,
) -> Found | None:
    """A button, and from when it is pressed until an input changes, what `work` found. Nothing stale is shown.

    A download that is pressed as an input changes counts as the button too, unless the work is `logged` as a look.
    """
    slot, inputs, place = f"{form.scope}.result", (form.given, also), st.empty()
    if ready and _holds(slot, inputs):
        return remembered(slot, inputs, work)
    with place.container():
        st.info(prompt)
        pressed = st.button(action, type="primary", disabled=not ready, key=f"{form.scope}.go")
    if not (ready and (pressed or (_download_pressed() and not logged))):
        return None
    place.empty()
    with progress(action):
        return remembered(slot, inputs, work)
