"""The server, for `streamlit run app` and `testsize app`. The pages start in main.py."""

import streamlit as st
from starlette.middleware import Middleware

from ui.server import OwnPagesOnly, lifespan

app = st.App("main.py", lifespan=lifespan, middleware=[Middleware(OwnPagesOnly)])
