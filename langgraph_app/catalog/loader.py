"""A team's catalog folder: loading it over the shipped catalog, and adding files to it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Generic

from pydantic import ValidationError

from langgraph_app.catalog.catalog import Catalog, EntryT
from langgraph_app.catalog.entries import KEYS, Platform, Style, Template, Vertical, name_of
from langgraph_app.catalog.files import Located, nearest, parse_yaml, read_text
from langgraph_app.core.caches import text_cache
from langgraph_app.core.errors import BadInput, BadSettings

__all__ = ["Catalog", "load_catalog"]
SHIPPED = Path(__file__).parent / "data"
KINDS = ("templates", "styles", "verticals", "platforms")
NOTHING = "nothing"
"""What an entry extends in order to start empty."""
_BASES = {Style: "default", Vertical: "general"}
STARTER = Path(__file__).parent / "starter"


def load_catalog(folder: Path | None = None) -> Catalog:
    """The catalog as its files now stand. It is read again only when one of them has changed."""
    try:
        files = _files_in(folder) if folder else []
        return _load(tuple((path, path.stat().st_mtime_ns, path.stat().st_size) for path in files))
    except OSError as error:
        raise BadSettings(f"{error.filename} cannot be read: {error.strerror}.") from error
    except BadInput as error:
        raise BadSettings(error.cause, remedy=error.remedy) from error


def _visible(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if not path.name.startswith((".", "~", "#")))


def _is_yaml(path: Path) -> bool:
    # Notepad adds .txt to a name that it does not know.
    return path.name.lower().removesuffix(".txt").endswith((".yaml", ".yml"))


def _kind_of(folder: Path) -> str:
    return folder.name.lower().removesuffix("s") + "s"


def _files_in(folder: Path) -> list[Path]:
    """A rule file in the wrong place is an error, since its rules would go unenforced."""
    if not folder.is_dir():
        raise BadInput(
            f"The catalog folder {folder} does not exist.", remedy="Start one with copydesk init."
        )
    files = []
    for child in _visible(folder):
        for path in yaml_under(child):
            if path.parent != child or _kind_of(child) not in KINDS:
                raise BadInput(
                    f"{path} is not where the catalog looks.",
                    remedy=f"Move it straight into one of: {', '.join(KINDS)}.",
                )
            files.append(path)
    return files


def yaml_under(path: Path) -> list[Path]:
    if path.is_dir():
        return [file for child in _visible(path) for file in yaml_under(child)]
    return [path] if _is_yaml(path) else []


@text_cache(maxsize=8)
def _load(stamps: tuple[tuple[Path, int, int], ...]) -> Catalog:
    own = [path for path, _, _ in stamps]
    templates = _Kind(Template, "templates", own)
    catalog = Catalog(
        templates=templates.entries(),
        styles=_Kind(Style, "styles", own).entries(),
        verticals=_Kind(Vertical, "verticals", own).entries(),
        platforms=_Kind(Platform, "platforms", own).entries(),
    )
    for name, file in templates.own.items():
        _check_template(catalog.templates[name], file.located, catalog)
    return catalog


def _check_template(template: Template, located: Located, catalog: Catalog) -> None:
    for key in ("purpose", "outline"):
        if not getattr(template, key):
            raise located.mistake((key,), f"{key} is missing. Give it, or extend a template.")
    if template.style not in catalog.styles:
        hint = nearest(template.style, catalog.styles)
        raise located.mistake(("style",), f"there is no style named {template.style}.{hint}")


@dataclass(frozen=True)
class _File(Generic[EntryT]):
    located: Located
    entry: EntryT


class _Kind(Generic[EntryT]):
    """The files of one kind, and what each extends."""

    def __init__(self, model: type[EntryT], kind: str, own: list[Path]) -> None:
        self.model = model
        self.shipped = self._read(sorted((SHIPPED / kind).glob("*.yaml")), shipped=True)
        self.own = self._read([p for p in own if _kind_of(p.parent) == kind], shipped=False)
        self.files = {**self.shipped, **self.own}

    def _read(self, paths: list[Path], *, shipped: bool) -> dict[str, _File[EntryT]]:
        files: dict[str, _File[EntryT]] = {}
        for path in paths:
            name = name_of(Path(path.name.lower().removesuffix(".txt")).stem)
            if name in files:
                raise BadInput(f"{files[name].located.path} and {path} have one name. Rename one.")
            located = parse_yaml(path.read_text("utf-8") if shipped else read_text(path), path)
            try:
                entry = self.model.model_validate(located.data or {}, context={"shipped": shipped})
            except ValidationError as error:
                raise located.mistakes(error, KEYS) from error
            files[name] = _File(located, entry)
        return files

    def entries(self) -> dict[str, EntryT]:
        return {name: self._whole(name, self.files[name], ()) for name in sorted(self.files)}

    def _whole(self, name: str, file: _File[EntryT], above: tuple[Path, ...]) -> EntryT:
        if file.located.path in above:
            raise file.located.mistake(("extends",), f"{name} ends up extending itself.")
        parent = self._parent(name, file)
        if parent is None:
            return file.entry
        whole = file.entry.laid_over(self._whole(*parent, (*above, file.located.path)))
        keeps_description = parent[0] == name or file.entry.description
        return whole if keeps_description else whole.model_copy(update={"description": ""})

    def _parent(self, name: str, file: _File[EntryT]) -> tuple[str, _File[EntryT]] | None:
        """Without `extends`: the shipped entry of the same name, or else the kind's base."""
        wanted = file.entry.extends
        if wanted in (None, name) and self.shipped.get(name, file) is not file:
            return name, self.shipped[name]
        base = next((base for model, base in _BASES.items() if model is self.model), NOTHING)
        wanted = wanted or (NOTHING if name == base else base)
        if wanted == NOTHING:
            return None
        if wanted not in self.files:
            hint = nearest(wanted, self.files)
            raise file.located.mistake(("extends",), f"there is no {wanted} to extend.{hint}")
        # The base may take its rules from a style that, in turn, rests on the shipped base.
        if wanted == base and self.files[base].entry.extends == name:
            return base, self.shipped[base]
        return wanted, self.files[wanted]


def add_file(path: Path, text: str) -> bool:
    """False if the entry is there already, under either YAML suffix."""
    if any(path.with_suffix(suffix).exists() for suffix in (path.suffix, ".yaml", ".yml")):
        return False
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except OSError as error:
        raise BadInput(f"{path} cannot be written: {error.strerror}.") from error
    return True


def start_catalog(folder: Path) -> dict[Path, bool]:
    """Each starter file's place, and whether it is new."""
    places = {folder / file.relative_to(STARTER): file for file in sorted(STARTER.glob("*/*.yaml"))}
    return {place: add_file(place, file.read_text("utf-8")) for place, file in places.items()}
