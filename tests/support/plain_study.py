"""A small ordinary oTree app in a study, and the study's database as plain SQL sees it."""

import sqlite3
from contextlib import closing

import psycopg2

from tests.support.server import SECRETS

APP = """
from otree.api import *

class C(BaseConstants):
    NAME_IN_URL = "poll"
    PLAYERS_PER_GROUP = 2
    NUM_ROUNDS = 3
    BUYER_ROLE = "buyer"
    SELLER_ROLE = "seller"

class Subsession(BaseSubsession):
    pass

class Group(BaseGroup):
    price = models.CurrencyField(initial=2)

class Player(BasePlayer):
    {fields}

class Ask(Page):
    pass

page_sequence = [Ask]
{more}
"""
CONFIG = """
SESSION_CONFIGS.append(
    dict(name="poll", app_sequence=["poll"], num_demo_participants=2, turns=3, rate=0.5, note="'")
)
"""


def write_poll(study, *fields, more=""):
    if not (study / "poll").exists():
        (study / "poll").mkdir()
        (study / "poll/Ask.html").write_text("{{ block content }}{{ next_button }}{{ endblock }}")
        with (study / "settings.py").open("a") as settings:
            settings.write(CONFIG)
    code = APP.format(fields="\n    ".join(fields or ["pass"]), more=more)
    (study / "poll/__init__.py").write_text(code)


class Database:
    def __init__(self, study, url=None):
        self.study, self.url = study, url
        self.variables = SECRETS | ({"DATABASE_URL": url} if url else {})

    def sql(self, statement):
        path = self.study / "db.sqlite3"
        with closing(psycopg2.connect(self.url) if self.url else sqlite3.connect(path)) as database:
            cursor = database.cursor()
            cursor.execute(statement)
            found = cursor.fetchall() if cursor.description else None
            database.commit()
            return found
