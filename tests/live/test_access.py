"""Who gets in, and that what people type stays text."""

import asyncio
import json
import re
from concurrent.futures import ThreadPoolExecutor

import aiohttp
import requests

from tests.support.commands import rows, run
from tests.support.person import Person
from tests.support.server import REST_KEY, SECRETS, Server, until

# What participants need, or what holds nothing. Any other route must refuse a stranger.
PUBLIC = re.compile(
    r"/(p/|InitializeParticipant/|join/|room/|MTurkStart/|OutOfRangeNotification/|GBATInactive$"
    r"|browser_bot_start$|log(in|out)$|favicon.ico$|static$)"
)
PUBLIC_SOCKETS = {
    "/seat/{code}", "/wait_page", "/subsession_wait_page", "/group_by_arrival_time", "/live",
    "/auto_advance", "/wait_for_session_in_room", "/browser_bots_client/{session_code}", "/chat",
    "/browser_bot_wait", "/trial",
}  # fmt: skip
LIST_ROUTES = """
import json, otree.main
otree.main.setup()
from coordlab.lab.startup.application import application
print(json.dumps([(type(route).__name__, route.path) for route in application(False).routes]))
"""


async def said_to_a_stranger(url, message):
    async with aiohttp.ClientSession() as client:
        try:
            async with client.ws_connect(url) as socket:
                await socket.send_json(message)
                return [heard.data async for heard in socket]
        except aiohttp.WSServerHandshakeError:
            return []


def test_every_route_but_the_participants_own_refuses_a_stranger(own_study):
    routes = json.loads(run(own_study, "python", "-c", LIST_ROUTES).stdout)
    assert len(routes) > 80
    with Server(own_study, "prodserver", SECRETS) as server:
        session = server.create("min_effort", 4, room="lab")
        real = {"room_name": "lab", "name": "payments"}
        for kind, path in routes:
            filled = re.sub(r"\{(\w+)\}", lambda part: real.get(part[1], session.code), path)
            url = server.url + filled
            if kind == "WebSocketRoute" and path not in PUBLIC_SOCKETS:
                message = [session.code] if "delete" in path else {"session_config": "van_huyck"}
                asking = asyncio.wait_for(said_to_a_stranger(url, message), 60)
                # An open browser keeps an event loop running in this thread.
                with ThreadPoolExecutor(1) as thread:
                    assert thread.submit(asyncio.run, asking).result() == []
            elif kind != "WebSocketRoute" and not PUBLIC.match(path):
                for method in ("GET", "POST"):
                    for headers in ({}, {"otree-rest-key": "guess"}):
                        answer = requests.request(method, url, json={}, headers=headers)
                        refused = answer.status_code in (400, 403, 405)
                        assert refused or answer.url.endswith("/login"), (method, path)
        assert session.states() == ["unclaimed"] * 4
        assert session.get("/sessions").count("SessionStartLinks") == 1
        assert SECRETS["OTREE_ADMIN_PASSWORD"] not in server.log and "key=" not in server.log


def test_labels_and_survey_answers_stay_text(server, new_tab):
    typed = '=1+1<img src=x onerror="document.title=1">'
    session = server.create("battle_of_sexes_solo", 2, rounds=1)
    person = Person(session.links[0] + "?participant_label=" + requests.utils.quote(typed))
    person.go_to("Survey")
    person.submit(survey_strategy=typed)

    def export(path):
        url = f"{server.url}/api/{path}&app=battle_of_sexes&session_code={session.code}"
        return rows(requests.get(url, headers={"otree-rest-key": REST_KEY}).text)

    tables = [session.export("payments"), session.export("survey")]
    tables += [export(path) for path in ("export_wide?", "export_app?")]
    tables += [export("export_app_custom?function_name=custom_export_payments")]
    for table in tables:
        cells = [cell for row in table for cell in row.values()]
        assert "'" + typed in cells and not any(cell.startswith("=") for cell in cells)

    tab = new_tab(re.search(r"http\S+/enter\S+", server.log)[0])
    for page in ("SessionPayments", "SessionMonitor", "SessionData", "AdminReport"):
        tab.goto(f"http://localhost:{server.port}/{page}/{session.code}")
        if page == "SessionMonitor":
            tab.select_option("#status_filter", "complete")
        until(lambda: "=1+1<img" in tab.inner_text("body"))
        assert tab.locator('img[src="x"]').count() == 0
