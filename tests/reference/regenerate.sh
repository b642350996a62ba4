#!/usr/bin/env bash
# Makes the tables and every saved value again. README.md lists what it needs.
set -euo pipefail
cd "$(dirname "$0")"

for script in simulate intervals time_to_event sizes; do
    Rscript "$script.R"
done
python riley_sizes.py
