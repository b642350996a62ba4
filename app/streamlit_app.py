"""The server, for `streamlit run app` and `testsize app`. The pages start in main.py."""

from pathlib import Path

import streamlit as st
from starlette.middleware import Middleware

from ui.server import OwnPagesOnly, lifespan

app = st.App(Path(__file__).with_name("main.py"), lifespan=lifespan, middleware=[Middleware(OwnPagesOnly)])
