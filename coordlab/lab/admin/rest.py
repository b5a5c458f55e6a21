"""Our versions of the views of oTree's REST API."""

import json

from otree.database import session_scope
from otree.views import rest
from otree.views.cbv import BaseRESTView, validate_rest_key
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from coordlab.lab.storage import turns
from coordlab.lab.storage.state import lab
from coordlab.lab.web import earnings

JOBS = {("POST", rest.RESTSessions.url_pattern)}  # requests that take the lock in turns


class Sessions(rest.RESTSessions):
    """Creates a session in turns, so that people in other sessions can go on meanwhile."""

    async def dispatch(self) -> None:
        self.request = request = Request(self.scope, self.receive)
        if request.method != "POST":
            await super().dispatch()
        else:
            response = validate_rest_key(request) or await self._create()
            await response(self.scope, self.receive, self.send)

    async def _create(self) -> Response:
        order = await self.request.json() if await self.request.body() else {}
        if "session_config_name" not in order:
            raise HTTPException(400, "Give session_config_name.")

        def create() -> Response:
            with session_scope():
                return self.post(**order)

        return await turns.run(run_in_threadpool(create))


class _ExactMoney(BaseRESTView):
    """oTree would convert `participant.payoff`, which may hold money as whole points."""

    def inner_dispatch(self, request: Request) -> Response:
        response = super().inner_dispatch(request)
        stored = response.status_code == 200 and lab.store.find(request.path_params["code"])
        if not stored:
            return response
        session = json.loads(response.body)
        bonuses = {owed.seat: float(owed.bonus) for owed in earnings.accounts(stored)}
        for person in session["participants"]:
            person["payoff_in_real_world_currency"] = bonuses.get(person["id_in_session"], 0.0)
        return JSONResponse(session)


class SessionInfo(_ExactMoney, rest.RESTGetSessionInfo):
    pass


class SessionInfoByGet(_ExactMoney, rest.RESTGetSessionInfoLegacy):
    pass


VIEWS = [Sessions, SessionInfo, SessionInfoByGet]
