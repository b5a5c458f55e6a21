"""Puts our subclasses of oTree's views in their place, and names the views' private attributes."""

from collections.abc import Iterable

from otree import common
from starlette.routing import BaseRoute, Route, WebSocketRoute

COOKIE_SECRET: str = common._SECRET


def requires_login(view: object) -> bool:
    return getattr(view, "_requires_login", False)


def with_views(routes: Iterable[BaseRoute], views: Iterable[type]) -> list[BaseRoute]:
    """Return a copy of the routes in which each view has the address of its last base class."""
    unplaced, result = {view.__bases__[-1]: view for view in views}, list[BaseRoute]()
    for route in routes:
        if isinstance(route, Route | WebSocketRoute) and route.endpoint in unplaced:
            route = type(route)(route.path, unplaced.pop(route.endpoint), name=route.name)
        result.append(route)
    assert not unplaced, f"oTree has no address for {list(unplaced)}."
    return result
