"""A locked test set: its manifest and its access log, which are uploaded, and never touch the disk."""

import io
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import streamlit as st

import testsize as ts
from testsize.display.markdown import escaped
from testsize.support.wording import counted, listed
from ui import drawing
from ui.choices import choices
from ui.fields import fold
from ui.form import Form
from ui.source import Source
from ui.uploads import Upload, ask_for_files

TITLE = "Locked test set"


@dataclass(frozen=True)
class Lock:
    files: tuple[Upload, ...]  # the manifest, and then any log
    manifest: ts.Manifest = field(compare=False)
    looks: int = field(default=0, compare=False)  # that the log held when the inputs were drawn

    @property
    def log_name(self) -> str:
        assert self.manifest.log is not None
        return self.manifest.log.name

    @property
    def _slot(self) -> str:
        return f"evaluate.log.{self.manifest.fingerprint['rows']}"

    def log(self) -> bytes:
        """The uploaded entries, and any others that this tab has seen. So no upload or reload can undo a look."""
        uploaded = [line for each in self.files[1:] for line in each.content.splitlines()]
        seen = choices().values.get(self._slot, "").encode().splitlines()
        first, then = (seen, uploaded) if set(uploaded) <= set(seen) else (uploaded, seen)
        return b"".join(line + b"\n" for line in dict.fromkeys([*first, *then]))

    def opened(self, log: io.BytesIO) -> ts.Manifest:
        return ts.open_manifest(self.files[0].file(), log=log)

    def look(self, evaluate: Callable[[ts.Manifest], ts.Report]) -> ts.Report:
        kept, log = choices().values, io.BytesIO(self.log())  # to reach the session later could end the run, unlogged
        report = evaluate(self.opened(log))
        kept[self._slot] = log.getvalue().decode()
        return report


def ask_for_lock(form: Form, source: Source) -> Lock | str | None:
    """The lock, if the visitor says that there is one; or what must be done first."""
    page = Form(source.page)
    with fold(TITLE, expanded=bool(page.get("manifest"))):
        help = "It checks the rows, logs each look, and requires its plan's bound."
        if not page.flag("manifest", "I have a manifest from a split", help):
            return None
        manifest = ask_for_files(f"{source.page}.held.manifest", "Manifest", "The file that the split gave.")
        log = ask_for_files(f"{source.page}.held.log", "Access log, if there is one", "It counts the looks so far.")
        if not manifest:
            return f"Under “{TITLE}”, upload the manifest."
        with drawing.messages(form):
            opened = drawing.remembered(
                f"{source.page}.read.manifest", manifest, lambda: ts.open_manifest(manifest[0].file(), log=io.BytesIO())
            )
            lock = Lock((*manifest, *log), opened)
            looks = drawing.remembered(
                f"{source.page}.read.looks", (manifest, lock.log()), lambda: lock.opened(io.BytesIO(lock.log())).looks
            )
            lock = replace(lock, looks=len(looks))
            _describe(lock, form, source)
            return lock
    return f"The manifest or its log cannot be read. The message under “{TITLE}” says why."


def _describe(lock: Lock, form: Form, source: Source) -> None:
    manifest, looks = lock.manifest, lock.looks
    said = [f"It locks {counted(len(manifest.test_keys), 'test row')}."]
    said += [f"It prespecifies {listed(manifest.metrics)}."] if manifest.metrics else []
    said += [f"The log has {counted(looks, 'look')}." if looks else "No look is logged. If there was one, add its log."]
    st.caption(escaped(" ".join(said)))
    fixed = {f"{form.scope}.{name}": value for name, value in _fixed_by(manifest, source).items()}
    if any(choices().values.get(name) != value for name, value in fixed.items()):
        help = "Sets the outcome, the unit and the like to those of the split."
        st.button("Use the manifest's columns", help=help, on_click=choices().values.update, args=(fixed,))
    if looks:
        drawing.download("Access log so far", lock.log_name, lock.log)


def _fixed_by(manifest: ts.Manifest, source: Source) -> dict[str, Any]:
    """The values of the inputs that would repeat the split's choices."""

    def named(option: str) -> list[str]:
        given = manifest.rule.get(option, [])
        return [
            name for name in map(str, given if isinstance(given, list) else [given]) if name in source.outline.columns
        ]

    fixed: dict[str, Any] = {
        option: named(option)[0] for option in ("y", "site", "follow_up") if len(named(option)) == 1
    }
    if named("cluster"):
        fixed |= {"cluster": named("cluster"), "page.independent": False}
    if "follow_up" in fixed:
        fixed |= {"page.layout": "times", "horizon": manifest.rule.get("horizon")}
    if manifest.claim == "new_sites" and "site" in fixed:
        fixed["claim"] = "average_site"
    return fixed
