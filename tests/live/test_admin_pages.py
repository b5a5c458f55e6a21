"""oTree's own admin pages, where coordlab changes them."""

import json
import re
from html import escape
from urllib.parse import quote

import pytest

from coordlab import read_decisions, simulate
from tests.support.commands import rows, run
from tests.support.person import Person
from tests.support.plain_study import write_poll
from tests.support.server import REST_KEY, Server

MARKUP = "<b>bold</b>"
LIST_ROUTES = """
import json, otree.main
otree.main.setup()
from coordlab.lab.startup.application import application
print(json.dumps([r.path for r in application(False).routes if type(r).__name__ == "Route"]))
"""


@pytest.fixture
def admin_tab(server, new_tab):
    return new_tab(re.search(r"http\S+/enter\S+", server.log)[0].replace("localhost", "127.0.0.1"))


def config_of(server, code):
    return server.rest(f"get_session/{code}").json()["config"]


def test_the_payments_page_shows_a_label_as_text(server):
    session = server.create("battle_of_sexes_solo", 2)
    Person(f"{session.links[0]}?participant_label={quote(MARKUP)}").go_to("Instructions")
    assert escape(MARKUP) in session.get("/SessionPayments/{code}")


def test_the_list_of_sessions_shows_a_label_as_text(server):
    server.rest("sessions", session_config_name="min_effort", num_participants=4, label=MARKUP)
    assert escape(MARKUP) in server.admin().get(f"{server.url}/sessions").text


def test_the_create_form_takes_what_is_typed_or_refuses_it(own_study, new_tab):
    (own_study / "online.toml").write_text(
        'preset = "min_effort"\ncompletion_url = "https://example.org/?cc=\'><b>"\n'
    )
    write_poll(own_study, more=f"def creating_session(_):\n    raise ValueError('{MARKUP}')")
    with Server(own_study) as server:
        tab = new_tab(re.search(r"http\S+/enter\S+", server.log)[0])
        tab.goto(f"http://localhost:{server.port}/create_session")
        tab.evaluate("$('.edit-config .collapse').addClass('show')")

        def create(config, **typed):
            tab.evaluate("document.getElementById('form').reset()")
            tab.select_option("[name=session_config]", config)
            tab.fill("[name=num_participants]", "4")
            for key, text in typed.items():
                tab.fill(f"[name='{config}.{key}']", text)
            tab.click("#btn-create-session")

        def refusal(config, **typed):
            create(config, **typed)
            return tab.locator("#create-session-error:visible").inner_text()

        assert "rounds = 7.5" in refusal("online", rounds="7.5").replace("'", "")
        assert tab.input_value("[name='online.completion_url']") == "https://example.org/?cc='><b>"
        assert "Count the agents' seats too. This config is made for 20." in tab.inner_text("body")
        assert "0,5" in refusal("online", benefit="0,5")
        assert "participation_fee = -5" in refusal("online", participation_fee="-5")
        assert tab.get_attribute("[name='poll.turns']", "type") == "number"  # as in plain oTree
        assert refusal("poll").count(MARKUP) >= 2  # in the message, and in the traceback
        assert not tab.locator("[name='online.real_world_currency_per_point']").count()

        create("online", rounds=" 7.0", completion_url="", participation_fee="2.50")
        tab.wait_for_url("**/SessionStartLinks/*")
        config = config_of(server, tab.url.split("/")[-1])
        assert (config["rounds"], config["completion_url"]) == (7, "")
        assert config["participation_fee"] == 2.5


def test_the_edit_tab_takes_only_money_that_counts(server):
    session, path = server.create("battle_of_sexes_solo", 2), "/SessionEditProperties/{code}"
    Person(session.links[0]).go_to("Instructions")
    assert "real_world_currency_per_point" not in session.get(path)
    refused = [{"participation_fee": fee} for fee in ("-5", "", "nan", "1e9", "1.234", MARKUP)]
    for form in [*refused, {"participation_fee": "6", "real_world_currency_per_point": "2"}]:
        answer = session.post(path, **form)
        assert answer.ok and "has-errors" in answer.text and MARKUP not in answer.text
        assert config_of(server, session.code)["participation_fee"] == 5
    assert "have been updated" in session.post(path, participation_fee="7.5", label="Monday").text
    assert session.export("payments")[0]["fee"] == "7.50"


def test_the_data_page_downloads_files(server, admin_tab):
    session = server.create("battle_of_sexes_solo", 2)
    admin_tab.goto(f"{server.url}/ExportIndex")
    for link in (
        "wide-csv",
        "app-battle_of_sexes-excel",
        "app-battle_of_sexes-custom_export_payments",
    ):
        with admin_tab.expect_download() as download:
            admin_tab.click(f"#{link}")
        text = download.value.path().read_bytes().decode()
        assert text.startswith("\ufeff") == link.endswith("excel")
        assert any(session.code in row.values() for row in rows(text))


def test_no_malformed_post_gives_a_500(server, own_study):
    session, admin = server.create("min_effort_solo", 4), server.admin()
    token, key = {"csrftoken": admin.token}, {"otree-rest-key": REST_KEY}
    wrong = dict.fromkeys(["vars", "participant_labels"], 5)
    bodies = [
        {"data": token},
        {"data": token, "files": {"seconds": b"5", "username": b"admin"}},
        {"data": b"--x\r\nbroken", "headers": {"content-type": "multipart/form-data; boundary=x"}},
        {"data": b"a=\xff", "headers": {"content-type": "application/x-www-form-urlencoded"}},
        {"json": [1], "headers": key},
        {"data": {"a": "b"}, "headers": key},
        *({"json": {name: value}, "headers": key} for name, value in wrong.items()),
    ]
    failed = []
    for path in json.loads(run(own_study, "python", "-c", LIST_ROUTES).stdout):
        # oTree's pages for MTurk and for its version would ask other hosts.
        if not re.match(r"/p/|/MTurk|/\w+MTurk|/server_check|/SaveDB|/logout", path):
            url = server.url + re.sub(r"\{\w+\}", session.code, path)
            for body in bodies:
                if admin.post(url, allow_redirects=False, **body).status_code >= 500:
                    failed.append((path, body))
    assert failed == []


@pytest.mark.parametrize(
    "order",
    [
        {"num_participants": 4.5},
        {"num_participants": -4},
        {"room_name": "attic"},
        {"session_config_name": "other"},
        {"label": ["a"]},
        {"modified_session_config_fields": "rounds"},
        {"modified_session_config_fields": {"app_sequence": []}},
        {"modified_session_config_fields": {"participation_fee": -5}},
        {"modified_session_config_fields": {"real_world_currency_per_point": "much"}},
    ],
)
def test_a_faulty_order_by_rest_is_refused(server, order):
    usual = {"session_config_name": "min_effort", "num_participants": 4}
    assert server.rest("sessions", **usual | order).status_code == 400


def test_the_export_of_a_session_that_never_began_reads_as_no_rows(server, saved):
    empty = saved(server.create("stag_hunt", 16).get("/lab/{code}/decisions.csv").encode())
    played = saved(simulate("stag_hunt", "random", seed=1))
    assert list(read_decisions([empty, played]).files["used"]) == [0, 320]
