"""The frame around every page."""

from pathlib import Path

import streamlit as st

HERE = Path(__file__).parent

st.set_page_config(page_title="testsize", page_icon=HERE / "icon.svg", layout="wide")
st.logo(HERE / "logo.svg")
st.html(HERE / "style.css")
pages = [
    st.Page("views/plan.py", title="Plan", default=True),
    st.Page("views/tradeoffs.py", title="Trade-offs"),
    st.Page("views/split.py", title="Split"),
    st.Page("views/evaluate.py", title="Evaluate"),
]
st.navigation(pages, position="top").run()
