"""Gives each request oTree's lock and one database transaction.

This takes the place of oTree's own middleware, which runs exports without the lock. All requests
share one connection, so such an export could roll back a participant's decision.
"""

from collections.abc import Collection

from otree.database import db
from otree.middleware import lock2
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from coordlab.lab.otree_compat.rows import transaction

# Under this key of the scope, a view can leave a function that sends its response after the lock.
AFTER_THE_LOCK = "coordlab.after_the_lock"


class Transactions:
    def __init__(self, app: ASGIApp, jobs: Collection[tuple[str, str]]) -> None:
        """`jobs` has the method and path of each view that takes the lock itself, in turns."""
        self.app, self.jobs = app, jobs

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or (scope["method"], scope["path"]) in self.jobs:
            return await self.app(scope, receive, send)
        response = _HeldResponse()
        try:
            async with lock2:
                await self._in_transaction(scope, receive, response)
        except Exception:
            if response.is_error:  # otherwise the commit failed, and the page would be untrue
                await response.pass_on(send)
            raise
        return await scope.get(AFTER_THE_LOCK, response.pass_on)(send)

    async def _in_transaction(
        self, scope: Scope, receive: Receive, response: "_HeldResponse"
    ) -> None:
        db.new_session()
        rows = transaction()
        try:
            await self.app(scope, receive, response.hold)
            if response.is_error:
                rows.rollback()
            else:
                rows.commit()
        except Exception:
            rows.rollback()
            raise


class _HeldResponse:
    """Nothing is sent until the request's changes are committed."""

    def __init__(self) -> None:
        self._messages: list[Message] = []

    @property
    def is_error(self) -> bool:
        return bool(self._messages) and self._messages[0]["status"] >= 500

    async def hold(self, message: Message) -> None:
        self._messages.append(message)

    async def pass_on(self, send: Send) -> None:
        for message in self._messages:
            await send(message)
