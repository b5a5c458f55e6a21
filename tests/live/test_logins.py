"""Logging out."""

import asyncio

import aiohttp
import requests

from tests.support.server import Server


def test_a_login_ends_at_logout_and_no_sooner(own_study):
    async def delete_after_logout(client, code):
        async with (
            aiohttp.ClientSession(cookies=client.cookies.get_dict()) as copy,
            copy.ws_connect(f"{server.url}/delete_sessions") as socket,
        ):
            await socket.send_json([])
            assert await socket.receive_json() == "ok"
            client.get(f"{server.url}/logout")
            await socket.send_json([code])
            assert [message async for message in socket] == []

    def is_in(cookies):
        return requests.get(f"{server.url}/sessions", cookies=cookies).url.endswith("/sessions")

    with Server(own_study) as server:
        session, leaver = server.create("min_effort_solo", 4), server.admin()
        copied, colleague = leaver.cookies.get_dict(), session.admin.cookies.get_dict()
        assert is_in(copied)
        asyncio.run(delete_after_logout(leaver, session.code))
        assert (is_in(copied), is_in(colleague)) == (False, True)
        assert requests.get(f"{server.url}/api/export_wide", cookies=copied).status_code == 403
        server.restart()
        assert (is_in(copied), is_in(colleague)) == (False, True)
        assert session.code in session.get("/sessions")
        assert not is_in({"session": "of-another-program"})
        assert requests.get(f"{server.url}/logout").url.endswith("/login")
