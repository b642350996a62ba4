"""How quickly the app answers in real Chromium, and what it adds to the library's own time.

Run `python -m benchmarks.app_speed`. It exits non-zero when a target is missed.
"""

import statistics
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

import testsize as ts
from benchmarks.browsing import answer, button, chromium, new_window, served, upload

FIRST_PAGE, REDRAW = 3.0, 0.3  # seconds
STARTS, CHANGES, UPLOADS = 3, 15, 3
# Each preset, an input of it, and a first value for that input.
EDITS = {
    "Multi-site omics": ("Donors per site", 61),
    "Rare class": ("Prevalence", 0.021),
    "Vendor comparison": ("Disagreement", 0.101),
    "Single-cell donors": ("Margin (±)", 0.031),
    "Grouped questions": ("Margin (±)", 0.011),
    "Simple": ("Margin (±)", 0.011),
    "Stopping early": ("Power", 0.55),
    "Time to an event": ("Margin (±)", 0.016),
    "From a pilot": ("Margin (±)", 0.016),
}
# On the page's own clock: from the key press to the first frame with a new sentence, new details and no work left.
STOPWATCH = """() => {
    const state = () => [
        document.querySelector(".answer")?.textContent,
        document.querySelector("[role=tabpanel] :is(.scatterlayer, .testsize)")?.innerHTML,
    ];
    const before = state();
    window.redrawn = new Promise(done => addEventListener("keydown", event => {
        const look = () => {
            const idle = document.querySelector(".stApp").dataset.testScriptState === "notRunning";
            if (idle && state().every((part, place) => part && part !== before[place])) {
                done((performance.now() - event.timeStamp) / 1000);
            } else {
                requestAnimationFrame(look);
            }
        };
        look();
    }, {once: true, capture: true}));
}"""


def first_page(browser, folder):
    """From a new server's first accepted connection to the finished page, with an empty browser cache."""
    page = new_window(browser).new_page()
    with served(folder) as address:
        started = time.perf_counter()
        page.goto(address, wait_until="commit")
        page.wait_for_function("document.querySelector('.answer') && document.querySelector('.testsize')")
        waited = time.perf_counter() - started
        page.context.close()
    return waited


def redraws(page, preset):
    label, start = EDITS[preset]
    button(page, preset).click()
    page.wait_for_timeout(1500)
    answer(page)
    times = []
    for step in range(CHANGES):
        field = page.get_by_label(label, exact=True)
        field.fill(f"{start * (1 + step / 20):.4g}")
        page.evaluate(STOPWATCH)
        field.press("Enter")
        times.append(page.evaluate("window.redrawn"))
        page.wait_for_timeout(200)
    return times


def results_file(folder, rows, seed):
    random = np.random.default_rng(seed)
    donor = random.integers(0, rows // 20, rows)
    risk = expit(random.normal(0, 1, rows // 20)[donor] + random.normal(-1, 1, rows))
    table = pd.DataFrame({"donor": donor, "y": (random.random(rows) < risk).astype(int), "p": risk.round(5)})
    path = Path(folder) / "results.csv"
    table.to_csv(path, index=False)
    return path


def through_app(browser, address, path):
    """The waits for the suggested columns and for the answer; and that answer."""
    page = new_window(browser).new_page()
    page.goto(f"{address}/evaluate")
    page.get_by_text("Use the example table").wait_for()
    started = time.perf_counter()
    upload(page, path)
    button(page, "Evaluate").wait_for()
    ready = time.perf_counter()
    button(page, "Evaluate").dispatch_event("click")
    sentence, done = answer(page), time.perf_counter()
    page.context.close()
    return ready - started, done - ready, sentence


def through_api(path):
    started = time.perf_counter()
    table = ts.read_table(path, columns=["y", "p"], ids="donor", only=True)
    text = str(ts.evaluate(table, y="y", pred="p", cluster="donor"))
    return time.perf_counter() - started, " ".join(text.split())


def report_redraws(page, preset, where):
    times = redraws(page, preset)
    print(f"Redraw, {where}, {preset}: median {statistics.median(times):.3f} s, slowest {max(times):.3f} s")
    return statistics.median(times) < REDRAW


def report_uploads(browser, address, folder, rows):
    times, agree = [], True
    for seed in range(UPLOADS):
        path = results_file(folder, rows, seed)
        (*waits, sentence), (alone, text) = through_app(browser, address, path), through_api(path)
        agree &= sentence in text
        times.append([*waits, alone])
    arrival, app, api = np.median(times, axis=0)
    print(f"{rows:,} rows: upload {arrival:.2f} s, evaluate {app:.2f} s; through the API {api:.2f} s")
    return agree


def main():
    with chromium() as browser, tempfile.TemporaryDirectory() as folder:
        first = statistics.median(first_page(browser, folder) for _ in range(STARTS))
        print(f"First page: {first:.2f} s")
        met = {f"a first page within {FIRST_PAGE:g} s": first < FIRST_PAGE}
        with served(folder) as address:
            page = new_window(browser).new_page()
            page.goto(address)
            quick = [report_redraws(page, preset, "Plan") for preset in EDITS]
            met[f"a redraw of the plan within {REDRAW:g} s"] = all(quick)
            page.get_by_role("link", name="Trade-offs").click()
            page.wait_for_selector(".scatterlayer")
            report_redraws(page, next(iter(EDITS)), "Trade-offs, with its figure")
            page.context.close()
            small = results_file(folder, 2000, 0)  # loads the kernels on both sides
            through_app(browser, address, small)
            through_api(small)
            agree = [report_uploads(browser, address, folder, rows) for rows in (10_000, 100_000, 1_000_000)]
            met["the same answer from the app and the API"] = all(agree)
    for target, reached in met.items():
        print(f"{'Met' if reached else 'MISSED'}: {target}")
    return 0 if all(met.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
