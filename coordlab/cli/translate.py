from pathlib import Path

from coordlab.errors import InputError


def translate(language: str, /) -> None:
    """Start or update the catalogue of participants' texts for a language.

    Parameters
    ----------
    language
        A code such as fr or pt-br, as for LANGUAGE_CODE in settings.py.
    """
    from coordlab.texts import catalogues

    if not Path("settings.py").exists():
        raise InputError("There is no settings.py here. Run this in a study's folder.")
    code = catalogues.locale_name(language)
    path = catalogues.update_catalogue(code)
    left = catalogues.untranslated(code, catalogues.texts())
    print(f"{path} has {len(left)} texts left to translate.")
    print(f'To use it, set LANGUAGE_CODE = "{code.lower().replace("_", "-")}" in settings.py.')
