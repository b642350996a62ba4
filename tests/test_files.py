import errno
import os
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import testsize as ts
from testsize.support.files import Output, write


def anything(path, content=b"new"):
    return Output(path, content, "is kept.", lambda _: True)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    def full_disk(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    path = tmp_path / "report.html"
    path.write_text("old")
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(OSError, match=r"No space.*report\.html"):
        write(anything(path))
    assert contents(tmp_path) == {"report.html": b"old"}


def test_files_are_written_together_or_not_at_all(tmp_path, monkeypatch):
    replace = Path.replace

    def fails_for_the_last(draft, target):
        if target.name == "c":
            raise OSError(errno.EIO, "Input/output error")
        return replace(draft, target)

    (tmp_path / "a").write_text("old")
    monkeypatch.setattr(Path, "replace", fails_for_the_last)
    with pytest.raises(OSError, match="Input/output"):
        write(*(anything(tmp_path / name) for name in "abc"))
    assert contents(tmp_path) == {"a": b"old"}


def test_of_runs_that_race_for_the_same_names_one_writes_them_all(tmp_path, monkeypatch):
    drafted = threading.Barrier(4)
    monkeypatch.setattr(os, "fsync", lambda _: drafted.wait(30))  # so that each has found both names free

    def run(content):
        try:
            write(*(Output(tmp_path / name, content, "is kept.") for name in ("table", "manifest")))
        except ts.InputError:
            return None
        return content

    with ThreadPoolExecutor(4) as pool:
        [winner] = filter(None, pool.map(run, [b"0", b"1", b"2", b"3"]))
    assert contents(tmp_path) == {"table": winner, "manifest": winner}


def test_a_private_file_stays_private_and_a_link_stays_a_link(tmp_path):
    path, link = tmp_path / "report.html", tmp_path / "latest.html"
    path.touch(mode=0o600)
    link.symlink_to(path)
    write(Output(link, b"new", "is kept."))
    assert link.is_symlink()
    assert path.read_bytes() == b"new"
    assert path.stat().st_mode & 0o777 == 0o600


def test_a_pipe_is_written_to_and_stays_a_pipe(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with ThreadPoolExecutor(1) as pool:
        received = pool.submit(pipe.read_bytes)
        write(Output(pipe, b"new", "is kept."))
    assert received.result() == b"new" and pipe.is_fifo()


def test_a_name_may_start_with_a_tilde(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    plan = ts.plan("accuracy", expected=0.9, margin=0.05)
    for name in ("~xq.json", "~/plan.json"):
        plan.save(name)
        assert ts.load_plan(name).rows == plan.rows
    ts.example().to_csv(tmp_path / "~xq.csv", index=False)
    table = ts.open_table("~xq.csv")
    parts = ts.split(table.frame, id="aliquot", cluster="donor", manifest="~xq lock.json")
    table.save("~xq parts.csv", dict(parts.to_frame()))
    report = ts.evaluate(
        ts.read_table("~xq parts.csv"), y="y", pred="p", cluster="donor", part="test", manifest="~xq lock.json"
    )
    assert report.look.number == 1


@pytest.mark.parametrize(
    "name", ["~xq/a.json", "folder.json", "loop.json", "a" * 300 + ".json", "a\0.json", "", None, 3]
)
def test_what_cannot_be_a_file_is_refused(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("folder.json").mkdir()
    Path("loop.json").symlink_to("loop.json")
    for use in (ts.plan("accuracy", expected=0.9, margin=0.05).save, ts.read_table):
        with pytest.raises(ts.InputError):
            use(name)
