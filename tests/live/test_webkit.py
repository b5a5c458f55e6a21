"""A game in WebKit, which is the engine of Safari and of every browser on an iPhone."""

import os
import shutil
import socket
from contextlib import suppress

import psutil
import pytest
from selenium import webdriver
from selenium.webdriver import Keys

from coordlab import load_design
from coordlab.texts.instructions import quiz
from coordlab.texts.study import current_study
from tests.support.person import Person
from tests.support.server import free_port, until


@pytest.fixture
def webkit(tmp_path):
    if not (shutil.which("WebKitWebDriver") and shutil.which("xvfb-run")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("WebKit or Xvfb is not installed.")
    port = free_port()
    command = ["xvfb-run", "--auto-servernum", "WebKitWebDriver", f"--port={port}"]
    # Drawing without OpenGL is much quicker where there is no graphics card.
    variables = {"HOME": str(tmp_path), "WEBKIT_DISABLE_COMPOSITING_MODE": "1"}
    driver = psutil.Popen(command, env=os.environ | variables)

    def listens():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    try:
        until(listens)
        options = webdriver.WebKitGTKOptions()
        with webdriver.Remote(f"http://127.0.0.1:{port}", options=options) as browser:
            yield browser
    finally:
        for process in [*driver.children(recursive=True), driver]:
            with suppress(psutil.NoSuchProcess):
                process.terminate()
        driver.wait()


@pytest.mark.filterwarnings("ignore:setting remote_server_addr")  # Selenium warns of its own call
def test_webkit_plays_a_game_beside_another_person(server, webkit):
    def find(selector):
        script = "return !document.getElementById('shield') && document.querySelector(arguments[0])"
        return until(lambda: webkit.execute_script(script, selector))

    session = server.create("min_effort_continuous", 2, group_size=2, rounds=1, costs="0.25")
    webkit.get(session.links[0])
    find("[value=yes]").click()
    find(".otree-btn-next:not([value])").click()
    find("#quiz_1")
    design = load_design("min_effort_continuous", group_size=2, costs="0.25")
    for number, question in enumerate(
        quiz(current_study().module("min_effort.texts").Texts, design), 1
    ):
        find(f"#quiz_{number}").send_keys(str(question.answer))
    find(".question ~ button").click()
    until(lambda: find("#ready-count").text == "1")

    # Only the page's websocket can tell it that the other person is ready, and later has chosen.
    other = Person(session.links[1])
    other.go_to("Decision")
    find(".slider [type=range]").click()
    assert 0.4 < float(find("#action").get_property("value")) < 0.6
    find("#action").clear()
    find("#action").send_keys("0,8")
    assert find(".preview").text == "−0.2"  # if the other chooses 0
    find("#action").send_keys(Keys.ENTER)
    find("#waiting")
    other.submit(action=0.6)
    find(".result ~ button").click()
    find(".question ~ button").click()
    assert find("#points").text == "0.4"
    assert sorted(row["action"] for row in session.export("decisions")) == ["0.6", "0.8"]
