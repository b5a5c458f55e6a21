"""Writes a generated design's settings as the text of a design file."""

import json


def as_toml(design):
    return "".join(f"{line}\n" for line in _pairs(file_settings(design)))


def file_settings(value):
    """Without the key "rules", which holds the tests' own statement of a formula game."""
    if isinstance(value, dict):
        return {key: file_settings(each) for key, each in value.items() if key != "rules"}
    return list(map(file_settings, value)) if isinstance(value, list) else value


def _pairs(table):
    return [f"{key} = {_value(value)}" for key, value in table.items()]


def _value(value):
    if isinstance(value, dict):
        return "{" + ", ".join(_pairs(value)) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_value, value)) + "]"
    return json.dumps(value)
