"""Exports that make no participant wait.

Each is written in a thread, from a snapshot of the database, after the request has left the lock.
"""

import asyncio
import datetime
import io
import json
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import TextIO, TypeVar

import otree.export
from otree import settings
from otree.channels.consumers import WSExportData
from otree.database import db
from otree.models import Session
from otree.views import export as views
from otree.views.admin import SessionDataAjax
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import Receive, Scope, Send
from starlette.websockets import WebSocket

from coordlab.lab.admin import logins
from coordlab.lab.storage import database
from coordlab.lab.web.transactions import AFTER_THE_LOCK

Sent = TypeVar("Sent")

_CHUNK_CHARACTERS = 65_536
_STALLED_SECONDS = 120
_threads = ThreadPoolExecutor(2)  # separate from the threads that serve pages


class Download(Response):
    """A response whose text `write` puts in a file. It must load the rows it needs by itself."""

    def __init__(self, write: Callable[[TextIO], None], media_type: str, **headers: str) -> None:
        super().__init__()
        self.write = write
        self.fields = {"content-type": media_type, "cache-control": "no-store"} | headers

    @classmethod
    def csv(cls, write: Callable[[TextIO], None], stem: str, for_excel: bool) -> "Download":
        def marked(file: TextIO) -> None:
            file.write(otree.export.BOM if for_excel else "")
            write(file)

        attachment = f'attachment; filename="{stem}-{datetime.date.today()}.csv"'
        return cls(marked, "text/csv; charset=utf-8", **{"content-disposition": attachment})

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """The request still holds the lock here, so the real response is sent later."""
        scope[AFTER_THE_LOCK] = self.deliver
        await super().__call__(scope, receive, send)

    async def deliver(self, send: Send) -> None:
        """A failure breaks the connection, so that nobody takes half a file for a whole one."""
        fields = [(name.encode(), value.encode()) for name, value in self.fields.items()]
        unsent = [{"type": "http.response.start", "status": 200, "headers": fields}]

        async def send_text(text: str, more: bool = True) -> None:
            if unsent:
                await send(unsent.pop())
            await send({"type": "http.response.body", "body": text.encode(), "more_body": more})

        file = _Chunks(_from_thread(send_text))
        await _on_snapshot(partial(self.write, file))
        await send_text(file.getvalue(), more=False)


class _Chunks(io.StringIO):
    def __init__(self, send: Callable[[str], None]) -> None:
        super().__init__(newline="")
        self._pass_on = send

    def write(self, text: str) -> int:
        super().write(text)
        if self.tell() >= _CHUNK_CHARACTERS:
            self._pass_on(self.getvalue())
            self.seek(0)
            self.truncate()
        return len(text)


class _Streamed(views.ExportMixin):
    """The first base class for each of oTree's views that export a CSV file."""

    def process_export(self, request: Request) -> Response:
        query = request.query_params
        if code := query.get("session_code"):
            db.get_or_404(Session, code=code)
        write = partial(self.write_to_buf, session_code=code, query_params=query)
        return Download.csv(write, self.file_name_stem(), query.get("format") == "csv_bom")

    def get(self, request: Request) -> Response:
        """Accept a login as well as the REST key, because the Data page's links lead here."""
        if logins.is_in(request.session):
            return self.process_export(request)
        return super().get(request)


class WideExport(_Streamed, views.ExportWide):
    pass


class WideExportForLogin(_Streamed, views.ExportWideLogin):
    pass


class ChatExport(_Streamed, views.ExportChat):
    pass


class ChatExportForLogin(_Streamed, views.ExportChatLogin):
    pass


class AppExport(_Streamed, views.ExportApp):
    def process_export(self, request: Request) -> Response:
        self.app_name = _app_name(request)
        return super().process_export(request)


class CustomExport(_Streamed, views.ExportAppCustom):
    def process_export(self, request: Request) -> Response:
        self.app_name = _app_name(request)
        self.function_name = request.query_params.get("function_name", "custom_export")
        if self.function_name not in otree.export.get_custom_export_functions(self.app_name):
            raise HTTPException(404, f"{self.app_name} has no such function_name.")
        return super().process_export(request)


class DataTab(SessionDataAjax):
    def get(self, request: Request, code: str) -> Response:
        def write(file: TextIO) -> None:
            rows = otree.export.get_rows_for_data_tab(Session.objects_get(code=code))
            json.dump(list(rows), file)

        return Download(write, "application/json")


class ExportSocket(WSExportData):
    """For scripts that ask for an export over a websocket."""

    async def on_receive(self, websocket: WebSocket, asked: dict[str, object]) -> None:
        self.send_from_thread = _from_thread(websocket.send_json)
        await _on_snapshot(lambda: asyncio.run(self.post_receive_json(asked)))

    async def send_json(self, answer: dict[str, object]) -> None:
        self.send_from_thread(answer)


VIEWS = [
    WideExport,
    WideExportForLogin,
    ChatExport,
    ChatExportForLogin,
    AppExport,
    CustomExport,
    DataTab,
    ExportSocket,
]


def _app_name(request: Request) -> str:
    if (name := request.query_params.get("app", "")) not in settings.OTREE_APPS:
        raise HTTPException(404, f"app must be one of {', '.join(settings.OTREE_APPS)}.")
    return name


async def _on_snapshot(job: Callable[[], None]) -> None:
    def run() -> None:
        with database.snapshot():
            job()

    await asyncio.get_running_loop().run_in_executor(_threads, run)


def _from_thread(send: Callable[[Sent], Coroutine[None, None, None]]) -> Callable[[Sent], None]:
    loop = asyncio.get_running_loop()
    return lambda what: asyncio.run_coroutine_threadsafe(send(what), loop).result(_STALLED_SECONDS)
