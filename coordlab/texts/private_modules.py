"""Loads single modules of a package, without running the package's `__init__.py`."""

import builtins
import threading
from collections.abc import Mapping, Sequence
from importlib.util import resolve_name
from pathlib import Path
from types import ModuleType


class PrivateModules:
    """Its modules import each other as usual. The rest of the program never sees them."""

    def __init__(self, packages: Mapping[str, Path]) -> None:
        """`packages` gives the folder of each package, by its name."""
        self._packages = packages
        self._modules: dict[str, ModuleType] = {}
        self._loading = threading.RLock()  # so that no thread gets a module that is half run

    def stand_in(self, name: str, contents: Mapping[str, object]) -> None:
        """Whoever imports `name` gets a module with these contents, and not the real one."""
        self._modules[name] = ModuleType(name)
        vars(self._modules[name]).update(contents)

    def load(self, name: str) -> ModuleType:
        with self._loading:
            return self._modules.get(name) or self._run(name)

    def _run(self, name: str) -> ModuleType:
        if not (path := self._path(name)):
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)
        module = self._modules[name] = ModuleType(name)
        if path.is_file():
            module.__file__, module.__package__ = str(path), name.rpartition(".")[0]
            vars(module)["__builtins__"] = vars(builtins) | {"__import__": self._import}
            try:
                exec(compile(path.read_bytes(), path, "exec"), vars(module))
            except BaseException:
                del self._modules[name]
                raise
        return module

    def _path(self, name: str) -> Path | None:
        package, *inside = name.split(".")
        if package not in self._packages:
            return None
        folder = self._packages[package].joinpath(*inside)
        return next((path for path in (folder, folder.with_suffix(".py")) if path.exists()), None)

    def _import(
        self,
        name: str,
        module_globals: Mapping[str, str] | None = None,
        module_locals: object = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> ModuleType:
        """It takes the place of `__import__`, which every import statement calls."""
        name = resolve_name("." * level + name, (module_globals or {}).get("__package__"))
        package = name.partition(".")[0]
        if package not in self._packages and name not in self._modules:
            return builtins.__import__(name, fromlist=fromlist or ())
        module = self.load(name)
        for wanted in fromlist or ():
            if not hasattr(module, wanted) and self._path(f"{name}.{wanted}"):
                setattr(module, wanted, self.load(f"{name}.{wanted}"))
        return module if fromlist else self.load(package)
