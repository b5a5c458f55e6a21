from pathlib import Path


def new(folder: Path, /) -> None:
    """Write a ready oTree project for a study of your own.

    Parameters
    ----------
    folder
        A new or empty folder.
    """
    from coordlab.scaffold import write_study

    write_study(folder)
    print(f"The study is in {folder}. Go there and run: otree devserver")
