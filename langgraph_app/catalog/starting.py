"""Writes files into a team's catalog folder, and never replaces one."""

from pathlib import Path

from langgraph_app.core.errors import BadInput

STARTER = Path(__file__).parent / "starter"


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
