"""The code of oTree, Starlette and uvicorn that coordlab changes or depends on.

Each entry has a checksum of that code. If the code changes, coordlab refuses to start and names
the entry. Read the new code, adapt ours if necessary, and then write the new checksum here.
"""

from enum import Enum
from typing import NamedTuple


class Entry(NamedTuple):
    target: str  # "module:name"
    checksum: str
    reason: str
    defined_in: str = ""  # the code to check, if the target has no definition of its own


class Patch(Enum):
    """Functions and attributes that are changed in place, since no subclass can reach them."""

    # Starting and stopping
    SERVER = Entry(
        "uvicorn.main:Server",
        "02f28d11",
        "oTree has no setting for the server's class. Ours adds our routes and middleware.",
        "uvicorn.server:Server",
    )
    PRODSERVER = Entry(
        "otree.cli.prodserver1of2:Command.handle",
        "52bde9df",
        "oTree never stops its timeout worker, which would go on writing to the database.",
    )
    ZIP_FILTER = Entry(
        "otree.cli.zip:filter_func",
        "f925d3bf",
        "`otree zip` would pack payments, exports and old databases.",
    )

    # The database
    CREATE_TABLES = Entry(
        "otree.database:AnyModel.metadata.create_all",
        "62a7dc88",
        "oTree only adds tables. We also add fields and convert stored sessions.",
        "otree.database:init_orm",
    )
    LOAD_INTO_MEMORY = Entry(
        "otree.database:load_in_memory_db",
        "1491320d",
        "`otree test` would copy the real data, and export them together with the bots' data.",
    )
    WORKER_TRANSACTIONS = Entry(
        "otree.database:sqlite_disk_conn.isolation_level",
        "225829b8",
        "The timeout worker would lock SQLite's file while it waits for the server.",
        "otree.tasks:Worker",
    )
    HIDE_SQL_VALUES = Entry(
        "otree.database:engine.hide_parameters",
        "f0a56da2",
        "A database error would write participants' answers to the log.",
        "otree.database:get_engine",
    )
    CREATE_SESSION = Entry(
        "otree.session:create_session",
        "596f3dd0",
        "It must check the design, leave no half-made session, and let other sessions go on.",
    )

    # Moving from page to page
    PAGE_REQUEST = Entry(
        "otree.views.abstract:FormPageOrInGameWaitPage.dispatch",
        "ecef77e2",
        "A page must refuse a form that arrives after its round has ended.",
    )
    PAGE_RESPONSE = Entry(
        "otree.views.abstract:Page.inner_dispatch",
        "b621a203",
        "Every page, also in other apps, saves the session and shows the Stop button.",
    )
    WAIT_PAGE_RESPONSE = Entry(
        "otree.views.abstract:WaitPage.inner_dispatch",
        "5283cf82",
        "Every wait page does the same.",
    )
    NEXT_PAGE = Entry(
        "otree.views.abstract:FormPageOrInGameWaitPage._increment_index_in_pages",
        "f274b28f",
        "The state of play decides which of a game's pages and rounds are shown.",
    )
    PAGE_VARIABLES = Entry(
        "otree.views.abstract:FormPageOrInGameWaitPage.get_context_data",
        "a644a2e1",
        "An ordinary page that a study adds to a game can use the design's values.",
    )
    CURRENT_URL = Entry(
        "otree.models.participant:Participant._url_i_should_be_on",
        "f43a6a6b",
        "Consent comes before the first app, and the earnings page after the last.",
    )
    AFTER_LAST_PAGE = Entry(
        "otree.views.participant:OutOfRangeNotification.get",
        "ea670abc",
        "People and bots end on the earnings page, also under `otree test`.",
    )
    WAIT_PAGE_MEMBERS = Entry(
        "otree.views.abstract:WaitPage._get_participants_for_this_waitpage",
        "20e85f87",
        "A wait page that a study adds to a game would wait for agents for ever.",
    )

    # Access
    ROOM_SESSION = Entry(
        "otree.room:BaseRoom.get_session",
        "6dc3e815",
        "A room would send the next cohort to a session that is over.",
    )
    START_LINKS = Entry(
        "otree.views.admin:mk_participant_code_urls",
        "babd3271",
        "The experimenter must not be offered links to the agents' seats.",
    )
    MONITOR_ROWS = Entry(
        "otree.export:get_rows_for_monitor",
        "344240fc",
        "The Monitor tab would run HTML that a participant put in their label.",
    )
    READ_TEMPLATE = Entry(
        "otree.templating.loader:FileLoader.load_from_disk",
        "32888cd2",
        "Some admin pages do not escape labels, and a study's templates may not be in UTF-8.",
    )
    TEMPLATE_FOLDERS = Entry(
        "otree.templating.loader:ibis_loader.dirs",
        "5e85de52",
        "oTree must find our templates. texts/rendering.py adds the folder, since the simulator "
        "needs it without a server.",
        "otree.templating.loader:FileLoader.search_template",
    )

    # Money
    PLAYER_PAYOFF = Entry(
        "otree.models.player:BasePlayer.payoff",
        "321a5517",
        "A round that the computer played for an absent person pays nothing.",
    )
    BONUS = Entry(
        "otree.models.participant:Participant.payoff_in_real_world_currency",
        "8ff725fc",
        "Other apps must get the same bonus as the earnings page shows.",
    )
    TOTAL_PAYMENT = Entry(
        "otree.models.participant:Participant.payoff_plus_participation_fee",
        "c35f2022",
        "oTree would pay the fee to empty seats.",
    )

    # Speed. Without either, a round takes at least a tenth more of the server's time.
    FIND_ROW = Entry(
        "otree.database:db.get_or_404",
        "6c33d725",
        "Building the query for each page's participant takes longer than running it.",
        "otree.database:DBWrapper.get_or_404",
    )
    FORM_CLASS = Entry(
        "otree.forms.forms:model_form",
        "f282792e",
        "oTree builds the same class again for each request of a game's page.",
    )

    # Exports, from the server and from `otree test --export`
    WIDE_EXPORT = Entry(
        "otree.export:export_wide",
        "7d3df5ba",
        "oTree would round payoffs, let a spreadsheet run typed text, and load all sessions.",
    )
    APP_EXPORT = Entry(
        "otree.export:export_app",
        "d690f9e1",
        "It has the same faults, and does not mark answers that the computer entered.",
    )
    CUSTOM_EXPORT = Entry(
        "otree.export:custom_export_app",
        "953ecec1",
        "oTree would let a spreadsheet run typed text, and load all sessions at once.",
    )
    CHAT_EXPORT = Entry(
        "otree.export:export_chat",
        "44419f43",
        "oTree would let a spreadsheet run a chat line as a formula.",
    )


# Nothing below is changed. We subclass it, use our own in its place, or call it by a private name.
DEPENDENCIES = [
    Entry("otree.cli.prodserver1of2:run_uvicorn", "0bfe6976", "It starts our server class."),
    Entry("otree.asgi:OTreeStarlette", "d67a114c", "See startup/application.py."),
    Entry("otree.middleware:CommitTransactionMiddleware", "874196d8", "See web/transactions.py."),
    Entry("starlette.middleware.sessions:SessionMiddleware", "679403f9", "See admin/logins.py."),
    Entry("uvicorn.loops.asyncio:asyncio_setup", "29734b37", "See setup/sockets.py."),
    Entry("otree.views.abstract:FormPageOrInGameWaitPage", "f57080d0", "See pages.py."),
    Entry("otree.views.abstract:Page", "1efd9ec5", "A game's pages are subclasses of it."),
    Entry("otree.views.abstract:WaitPage", "8419090f", "See pages.py."),
    Entry("otree.bots.browser:BotWorker", "faec0914", "A game's pages read its queue of answers."),
    Entry("otree.views.participant:InitializeParticipant", "c3f6c19f", "See web/door.py."),
    Entry("otree.views.participant:SessionWideLink", "9366385f", "See web/door.py."),
    Entry("otree.views.participant:AssignVisitorToRoom", "3d4dee80", "See web/door.py."),
    Entry("otree.views.cbv:AdminView", "65073a18", "Our admin pages are subclasses of it."),
    Entry("otree.views.admin:AdvanceSession", "03364142", "See admin/monitor.py."),
    Entry("otree.views.admin:Logout", "c7bb508a", "See admin/logins.py."),
    Entry("otree.views.admin:SessionDataAjax", "94e448ea", "See admin/downloads.py."),
    Entry("otree.views.admin:SessionDescription", "3bf257c3", "See admin/previews.py."),
    Entry("otree.views.admin:SessionEditProperties", "0c1e03b8", "See admin/session_forms.py."),
    Entry("otree.views.admin:SessionPayments", "8eafab16", "See admin/payments_page.py."),
    Entry("otree.views.export", "9c723ad0", "See admin/downloads.py."),
    Entry("otree.views.rest:RESTSessions", "d5e3b5a8", "See admin/rest.py."),
    Entry("otree.views.rest:RESTGetSessionInfo", "78e37eb0", "See admin/rest.py."),
    Entry("otree.views.rest:RESTGetSessionInfoLegacy", "7a55e7a4", "See admin/rest.py."),
    Entry(
        "otree.channels.consumers:_OTreeAsyncJsonWebsocketConsumer",
        "1732df73",
        "It takes the lock.",
    ),
    Entry("otree.channels.consumers:BaseCreateSession", "6905df2f", "See admin/create_page.py."),
    Entry("otree.channels.consumers:WSCreateSession", "d08d6597", "See admin/create_page.py."),
    Entry("otree.channels.consumers:WSCreateDemoSession", "7bfebe50", "See admin/create_page.py."),
    Entry("otree.channels.consumers:WSDeleteSessions", "76969e38", "See admin/session_forms.py."),
    Entry("otree.channels.consumers:WSExportData", "b6a1a2bf", "See admin/downloads.py."),
    Entry("otree.session:SessionConfig", "48b15605", "See admin/create_page.py."),
    Entry("otree.models.participant:Participant", "81e952dd", "See participants.py."),
    Entry("otree.models.session:Session", "59840c37", "See rows.py."),
    Entry("otree.database:DBWrapper", "731d6567", "See rows.py."),
    Entry(
        "otree.export:get_rows_for_wide_csv",
        "fcfb94e1",
        "See admin/export_rows.py.",
    ),
    Entry("otree.templating.nodes:Node", "1a7657c7", "The tag `say` in texts/rendering.py is one."),
]
