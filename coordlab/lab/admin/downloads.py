"""Exports that hold up nobody: each is written in a thread, from a snapshot, after the lock."""

import asyncio
import datetime
import io
import json
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from types import SimpleNamespace
from typing import Any

import otree.export
import otree.views.export
from otree import settings
from otree.channels.consumers import WSExportData
from otree.common2 import write_page_completion_buffer
from otree.database import db
from otree.middleware import CommitTransactionMiddleware
from otree.models import Session
from otree.views.admin import SessionDataAjax
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import Message, Receive, Scope, Send

from coordlab.lab.admin import logins
from coordlab.lab.otree_compat.reach import Original, replace, wrap
from coordlab.lab.storage import database

_KEY = "coordlab.download"
_CHUNK_CHARACTERS = 65_536
_STALLED_SECONDS = 120
_threads = ThreadPoolExecutor(2)  # apart from those that serve pages


class Download(Response):
    """A response whose text `write` puts in a file. It must load the rows it needs by itself."""

    def __init__(self, write: Callable[[Any], None], media_type: str, **headers: str) -> None:
        super().__init__()
        self.write = write
        self.fields = {"content-type": media_type, "cache-control": "no-store"} | headers

    @classmethod
    def csv(cls, write: Callable[[Any], None], stem: str, for_excel: bool) -> "Download":
        def marked(file: Any) -> None:
            file.write(otree.export.BOM if for_excel else "")
            write(file)

        attachment = f'attachment; filename="{stem}-{datetime.date.today()}.csv"'
        return cls(marked, "text/csv; charset=utf-8", **{"content-disposition": attachment})

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """oTree's lock is still held, and is let go once any response has begun."""
        scope[_KEY] = self
        await super().__call__(scope, receive, send)

    async def deliver(self, send: Send) -> None:
        """A failure on the way breaks the connection, so that no part passes for the whole."""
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
        self._send = send

    def write(self, text: str) -> int:
        super().write(text)
        if self.tell() >= _CHUNK_CHARACTERS:
            self._send(self.getvalue())
            self.seek(0)
            self.truncate()
        return len(text)


def install() -> None:
    wrap(CommitTransactionMiddleware, "__call__", _deliver_after_the_lock)
    wrap(otree.views.export.ExportMixin, "process_export", _export)
    wrap(otree.views.export.BaseExport, "get", _with_key_or_login)
    # The times that are still in memory must go to the database itself, and not to a snapshot.
    replace(otree.export, "write_page_completion_buffer", lambda: None)
    wrap(SessionDataAjax, "get", _data_tab)
    wrap(WSExportData, "on_receive", _export_by_socket)


async def _deliver_after_the_lock(
    original: Original, middleware: Any, scope: Scope, receive: Receive, send: Send
) -> None:
    async def unless_download(message: Message) -> None:
        if _KEY not in scope:
            await send(message)

    await original(middleware, scope, receive, unless_download)
    if _KEY in scope:
        await scope[_KEY].deliver(send)


def _export(original: Original, view: Any, request: Request) -> Response:
    query, views = request.query_params, otree.views.export
    if code := query.get("session_code"):
        db.get_or_404(Session, code=code)
    if isinstance(view, (views.ExportApp, views.ExportAppCustom)):
        view.app_name = query.get("app")
        if view.app_name not in settings.OTREE_APPS:
            raise HTTPException(404, f"app is one of {', '.join(settings.OTREE_APPS)}.")
    if isinstance(view, views.ExportAppCustom):
        view.function_name = query.get("function_name", "custom_export")
        if view.function_name not in otree.export.get_custom_export_functions(view.app_name):
            raise HTTPException(404, f"{view.app_name} has no such function_name.")
    if isinstance(view, (views.ExportPageTimes, views.ExportPageTimesLogin)):
        write_page_completion_buffer()
    write = partial(view.write_to_buf, session_code=code, query_params=query)
    return Download.csv(write, view.file_name_stem(), query.get("format") == "csv_bom")


def _with_key_or_login(original: Original, view: Any, request: Request) -> Response:
    """The Data page's links lead here. Its socket would hold a whole file in one message."""
    return (
        view.process_export(request) if logins.is_in(request.session) else original(view, request)
    )


def _data_tab(original: Original, view: Any, request: Request, code: str) -> Response:
    def write(file: Any) -> None:
        json.dump(list(otree.export.get_rows_for_data_tab(Session.objects_get(code=code))), file)

    return Download(write, "application/json")


async def _export_by_socket(original: Original, consumer: Any, socket: Any, asked: Any) -> None:
    """For scripts that export as oTree's own Data page does."""
    send = _from_thread(consumer.send_json)
    in_thread = SimpleNamespace(send_json=lambda answer: asyncio.to_thread(send, answer))
    await _on_snapshot(lambda: asyncio.run(WSExportData.post_receive_json(in_thread, asked)))


async def _on_snapshot(job: Callable[[], None]) -> None:
    def run() -> None:
        with database.snapshot():
            job()

    await asyncio.get_running_loop().run_in_executor(_threads, run)


def _from_thread(send: Callable[[Any], Coroutine[Any, Any, None]]) -> Callable[[Any], None]:
    loop = asyncio.get_running_loop()
    return lambda what: asyncio.run_coroutine_threadsafe(send(what), loop).result(_STALLED_SECONDS)
