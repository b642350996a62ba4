"""The frame around every page."""

from pathlib import Path

import streamlit as st

from ui.choices import keep_in_tab
from ui.fields import finish_page, start_page
from ui.server import loading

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
page = st.navigation(pages, position="top")
start_page(page.title)
if loading.is_alive():
    loading.join()
from ui.plan.address import follow_address  # noqa: E402  (two threads must not import at once)

address = follow_address()
keep_in_tab()
with st.container(horizontal=True, gap=None, key="narrow-menu"):
    for each in pages:
        st.page_link(each, query_params=address)
page.run()
finish_page()
