"""Writes a simulation's prompts. It needs a process of its own, since it starts oTree."""

import os
import sys
from importlib import import_module
from pathlib import Path

from coordlab.errors import InputError
from coordlab.policies.language_model import Prompt
from coordlab.policies.policy import Question
from coordlab.scaffold.sources import study_files


def enter(spare_folder: str) -> None:
    """Use the study in the working folder or, where there is none, a new one."""
    if not Path("settings.py").exists():
        os.chdir(spare_folder)
        for name, content in study_files().items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_bytes(content)
    sys.path.insert(0, os.getcwd())
    os.environ["OTREE_IN_MEMORY"] = "1"


def write(question: Question) -> Prompt:
    try:
        texts = import_module(question.design.app).Texts
    except (ImportError, SystemExit) as error:
        raise InputError(f"The study in {Path.cwd()} has no texts to read: {error}") from None
    from coordlab.texts.prompts import prompt

    return prompt(texts, question)
