"""Keeps released import paths working after their modules have moved."""

import importlib
import sys
from collections.abc import Mapping
from functools import partial
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType


class Aliases(MetaPathFinder, Loader):
    """`homes` gives, for each old module of a package, the modules that now have its names.

    All are named from the package, and the homes are separated by spaces.
    """

    def __init__(self, package: str, homes: Mapping[str, str]) -> None:
        self._homes = {
            f"{package}.{old}": [f"{package}.{new}" for new in news.split()]
            for old, news in homes.items()
        }

    def install(self) -> None:
        sys.meta_path.append(self)  # last, so it is asked only about what does not exist
        for parent in {name.rpartition(".")[0] for name in self._homes} & sys.modules.keys():
            self._add_attributes(sys.modules[parent])

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        if name not in self._homes:
            return None
        return ModuleSpec(name, self, is_package=not self._homes[name])

    def exec_module(self, module: ModuleType) -> None:
        self._add_attributes(module)
        for home in reversed(self._homes[module.__name__]):
            names = vars(importlib.import_module(home))
            vars(module).update({key: names[key] for key in names if not key.startswith("__")})

    def _add_attributes(self, package: ModuleType) -> None:
        """`jiumoku.envs.game` needed no import of its own."""
        vars(package).setdefault("__getattr__", partial(self._attribute, package.__name__))

    def _attribute(self, package: str, name: str) -> ModuleType:
        if f"{package}.{name}" not in self._homes:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        return importlib.import_module(f"{package}.{name}")
