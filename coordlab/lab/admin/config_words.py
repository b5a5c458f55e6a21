"""What a session config would play, in words, before any session is created."""

from collections.abc import Iterable, Mapping
from html import escape

from coordlab.design import Design
from coordlab.errors import InputError
from coordlab.lab.admin.new_sessions import planned_designs
from coordlab.lab.configs import Config
from coordlab.texts.description import describe


def planned_arms(config: Config, changes: Mapping[str, object]) -> dict[str, dict[str, Design]]:
    """Each treatment that a session with these changes may get, with its games' designs by app."""
    chosen = str(changes.get("treatment", config.get("treatment", "")))
    names = [] if chosen else list(config.get("design", {}).get("treatments", ()))
    arms = planned_designs(config, changes)  # refuses a change that would make treatments alike
    if len(arms) < len(names):
        arms = [planned_designs(config, {**changes, "treatment": name})[0] for name in names]
    return {arm.treatment: arm.by_app for arm in arms}


def in_words(config: Config, changes: Mapping[str, object]) -> str:
    """Return HTML. If the treatment is left to chance, what all treatments share comes first."""
    planned = planned_arms(config, changes)
    arms = {name: _sentences(games) for name, games in planned.items()}
    first, *others = arms.values()
    shared = [sentence for sentence in first if all(sentence in arm for arm in others)]
    if not others:
        return sentence_list(shared)
    dealt = any(d.assign != "session" for games in planned.values() for d in games.values())
    who = "Each matching group" if dealt else "The session"
    html = [f"<p>{who} gets one of the treatments below. In all of them:</p>"]
    html.append(sentence_list(shared))
    for name, sentences in arms.items():
        own = [each for each in sentences if each not in (*shared, f"The treatment is {name}.")]
        html.append(f"<p>In <b>{escape(name)}</b>{':' if own else ', only the above.'}</p>")
        html.append(sentence_list(own))
    return "".join(html)


def refusal(error: InputError) -> str:
    return f'<p class="alert alert-warning">{escape(str(error))}</p>'


def sentence_list(sentences: Iterable[str]) -> str:
    return "<ul>" + "".join(f"<li>{escape(sentence)}</li>" for sentence in sentences) + "</ul>"


def _sentences(games: Mapping[str, Design]) -> list[str]:
    return [
        f"{app}: {sentence}" if len(games) > 1 else sentence
        for app, design in games.items()
        for sentence in describe(design)
    ]
