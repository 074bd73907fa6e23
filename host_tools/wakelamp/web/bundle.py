"""Gathers the Python that the page runs under Brython.

The page has no rules of its own. It runs the command line's modules and hassil's parser, less their
annotations and every top-level statement that `ENTRY` does not reach. That leaves out NumPy and
pydantic, and also any top-level statement that binds no name, such as a call.
"""

import ast
import json
from collections.abc import Iterator
from copy import copy
from importlib.metadata import distribution
from importlib.util import resolve_name
from pathlib import Path

import hassil

ENTRY = "wakelamp.web.browser.calls", "start"

# `browser/replacements.py` has these under the last parts of their names.
REPLACED = {
    "importlib.metadata.version", "logging", "pydantic.Field", "pydantic.create_model",
    "pydantic.ValidationError", "struct", "unicodedata", "wakelamp._engine.lib",
    "wakelamp.engine.binding.Engine", "wakelamp.engine.cost.chip_step_ms",
    "wakelamp.firmware.blocks.wiring", "wakelamp.image.pack", "wakelamp.lamp.model.np",
    "wakelamp.lamp.settings.FILE", "wakelamp.language.cmudict.look_up",
    "wakelamp.language.g2p.guess", "wakelamp.language.usage.probability",
    "wakelamp.language.usage.said_as", "wakelamp.lamp.wordings.every_word",
    "wakelamp.language.spelling.matching_groups",
}  # fmt: skip
_REPLACEMENTS = "wakelamp.web.browser.replacements"

# The part of Brython's library that those modules import, with all that it imports in turn.
LIBRARY = {
    "_ast", "_collections", "_collections_abc", "_functools", "_json", "_locale", "_operator",
    "_py_abc", "_struct", "_thread", "_typing", "_weakref", "_weakrefset", "_zlib_utils", "abc",
    "annotationlib", "ast", "browser", "builtins", "collections", "copy", "copyreg", "dataclasses",
    "enum", "functools", "itertools", "json", "json.encoder", "keyword", "math", "operator",
    "python_re", "re", "reprlib", "sys", "time", "types", "typing", "weakref", "zlib",
}  # fmt: skip

# The packages whose source is taken, by the folder that holds each.
_ROOTS = {"wakelamp": Path(__file__).parents[2], "hassil": Path(hassil.__file__).parents[1]}


def _file(module: str) -> Path | None:
    parts = module.split(".")
    if parts[0] not in _ROOTS:
        return None
    stem = _ROOTS[parts[0]].joinpath(*parts)
    return next(filter(Path.exists, (stem.with_suffix(".py"), stem / "__init__.py")), None)


def _replacement(origin: str, name: str) -> ast.stmt:
    return ast.ImportFrom(_REPLACEMENTS, [ast.alias(origin.rpartition(".")[2], name)], 0)


def _imports(node: ast.AST) -> Iterator[tuple[str, str]]:
    """Yield each name that an import binds, with the full name of what it stands for."""
    if isinstance(node, ast.Import | ast.ImportFrom):
        prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
        yield from ((alias.asname or alias.name, prefix + alias.name) for alias in node.names)


class _Simplifier(ast.NodeTransformer):
    """Drops annotations and docstrings, and gives each imported name a statement of its own."""

    def __init__(self, package: str) -> None:
        self._package = package

    def visit(self, node: ast.AST) -> ast.AST | list[ast.stmt]:
        match node:
            case ast.ImportFrom(module=module, level=level) if level:
                whole = resolve_name("." * level + (module or ""), self._package)
                return self.visit(ast.ImportFrom(whole, node.names, 0))
            case ast.Import() | ast.ImportFrom():
                return [*self._singly(node)]
            case ast.Expr(value=ast.Constant()):
                return ast.Pass()
            case ast.arg():
                node.annotation = None
            case ast.FunctionDef():
                node.returns = None
            case ast.AnnAssign():  # a dataclass's fields need some annotation
                node.annotation = ast.Name("object")
        return self.generic_visit(node)

    @staticmethod
    def _singly(node: ast.Import | ast.ImportFrom) -> Iterator[ast.stmt]:
        for alias, (name, origin) in zip(node.names, _imports(node), strict=True):
            single = copy(node)
            single.names = [alias]
            yield _replacement(origin, name) if origin in REPLACED else single


def _bound(statement: ast.stmt) -> set[str]:
    match statement:
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
            return {name}
        case ast.AnnAssign(target=ast.Name(id=name)):
            return {name}
        case ast.Assign(targets=targets):
            return {one.id for at in targets for one in ast.walk(at) if isinstance(one, ast.Name)}
    return {name for name, _ in _imports(statement)}


class _Module:
    def __init__(self, name: str, path: Path) -> None:
        self.is_package = path.name == "__init__.py"
        package = name if self.is_package else name.rpartition(".")[0]
        tree = _Simplifier(package).generic_visit(ast.parse(path.read_bytes()))
        self.origins = dict(pair for node in ast.walk(tree) for pair in _imports(node))
        self.statements: list[ast.stmt] = []
        for statement in ast.iter_child_nodes(tree):
            if isinstance(statement, ast.stmt):
                replaced = [one for one in _bound(statement) if f"{name}.{one}" in REPLACED]
                self.statements += [_replacement(one, one) for one in replaced] or [statement]
        self.kept: set[ast.stmt] = set()

    @property
    def source(self) -> str:
        return "\n".join(ast.unparse(one) for one in self.statements if one in self.kept)


class _Bundle:
    def __init__(self) -> None:
        self.modules: dict[str, _Module] = {}

    def add(self, full_name: str) -> None:
        """Take a module with nothing in it, or one of its names with all that this uses."""
        parent, _, name = full_name.rpartition(".")
        if (top := full_name.partition(".")[0]) not in _ROOTS:
            if top not in LIBRARY:
                raise ImportError(f"The page would need {full_name}: see {__name__}.")
        elif full_name not in self.modules:
            if parent:
                self.add(parent)
            if path := _file(full_name):
                self.modules[full_name] = _Module(full_name, path)
            elif parent in self.modules:
                self._keep(parent, name)

    def _keep(self, owner: str, name: str) -> None:
        module = self.modules[owner]
        for statement in module.statements:
            if statement not in module.kept and name in _bound(statement):
                module.kept.add(statement)
                for node in ast.walk(statement):
                    self._follow(owner, node)

    def _follow(self, owner: str, node: ast.AST) -> None:
        origins = self.modules[owner].origins
        match node:
            case ast.Name(id=name):
                self._keep(owner, name)
            case ast.Attribute(value=ast.Name(id=name)) if _file(origins.get(name, "")):
                self.add(f"{origins[name]}.{node.attr}")
        for _, origin in _imports(node):
            self.add(origin)


def _brython_file(name: str) -> Path:
    return Path(str(distribution("brython").locate_file(f"brython/data/{name}")))


def _library() -> dict[str, object]:
    script = _brython_file("brython_stdlib.js").read_text(encoding="utf-8")
    modules, _ = json.JSONDecoder().raw_decode(script, script.index("{"))
    return {name: module for name, module in modules.items() if name in LIBRARY}


def script() -> bytes:
    """Return Brython with all its modules, as one script for a worker."""
    bundle = _Bundle()
    bundle.add(".".join(ENTRY))
    own = {
        name: [".py", module.source, [], *[1] * module.is_package]
        for name, module in bundle.modules.items()
    }
    modules = json.dumps(_library() | own)
    adding = f"\n__BRYTHON__.use_VFS = true;\n__BRYTHON__.update_VFS({modules});\n"
    return _brython_file("brython.js").read_bytes() + adding.encode()
