"""Writes riley_sizes.json: sample sizes from pmvalsampsize, in its authors' Python release."""

import json
from importlib.metadata import version
from pathlib import Path

CASES = [
    {"prevalence": 0.43, "cstatistic": 0.77, "lpbeta": (1.33, 1.75), "oeciwidth": 0.22, "threshold": 0.3},
    {"prevalence": 0.018, "cstatistic": 0.8, "lpnormal": (-5, 2.5), "oeciwidth": 1},
    {"prevalence": 0.5, "cstatistic": 0.78, "lpnormal": (0, 1.2)},
    {"prevalence": 0.18, "cstatistic": 0.8, "lpnormal": (-2, 1.4), "csciwidth": 0.35, "cstatciwidth": 0.06},
    {"prevalence": 0.125, "cstatistic": 0.77, "lpbeta": (1, 7), "oe": 0.85, "oeciwidth": 0.3},
]


def main():
    from pmvalsampsize.pmvalsampsize import pmvalsampsize

    cases = []
    for given in CASES:
        found = pmvalsampsize(type="b", noprint=True, **given)
        lines = found["results_table"][:-2] + found.get("additional_results", [])  # without a rule and the total
        sizes = {line[0].split(" - ")[-1]: int(line[1]) for line in lines}
        cases.append({"given": given, "answer": sizes})
    saved = {"versions": {"pmvalsampsize": version("pmvalsampsize")}, "values": {"pmvalsampsize": cases}}
    Path(__file__).with_suffix(".json").write_text(json.dumps(saved, indent=1) + "\n")


if __name__ == "__main__":
    main()
