"""What Streamlit's settings cannot say: uploads stay in memory, and the app talks to its own pages alone."""

import asyncio
import gc
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib import import_module
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.formparsers import MultiPartParser
from starlette.types import ASGIApp, Message, Receive, Scope, Send

# The browser itself then refuses every request to another host, and no other site can frame the app.
POLICY = "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; frame-ancestors 'self'"
FIRST_PAGE_NEEDS = ("ui.plan.frame", "testsize.display.pages.planning", "testsize.display.web")

# No limit: otherwise an upload above 1 MB passes through a temporary file. Neither Streamlit nor Starlette has a
# setting for this, so a browser test watches for such a file.
MultiPartParser.spool_max_size = 0


class OwnPagesOnly:
    """Refuses sockets from other sites' pages. Streamlit would too, but only after asking the internet for its IP."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "websocket":
            headers = Headers(scope=scope)
            if "origin" in headers and urlsplit(headers["origin"]).netloc != headers.get("host"):
                await send({"type": "websocket.close", "code": 1008})
                return

        async def with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message)["Content-Security-Policy"] = POLICY
            await send(message)

        await self.app(scope, receive, with_policy)


# Loads while the first visitor's browser does. A page waits for it, since two threads must not import at once.
loading = threading.Thread(target=lambda: list(map(import_module, FIRST_PAGE_NEEDS)), daemon=True)


@asynccontextmanager
async def lifespan(app: object) -> AsyncIterator[None]:
    loading.start()
    collecting = asyncio.create_task(_collect_garbage())
    yield
    collecting.cancel()


async def _collect_garbage() -> None:
    """In place of Streamlit's collection after every redraw. It is what frees an ended session's uploads."""
    while True:
        await asyncio.sleep(60)
        gc.collect()
