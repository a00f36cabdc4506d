"""The benchmarks' prompts, which are Jinja templates in prompts/bench."""

import hashlib

import jinja2

from puzzlemate.resources import PROMPTS_DIR

_FOLDER = PROMPTS_DIR / "bench"
_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(_FOLDER),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)


def render_prompt(name: str, **values: object) -> str:
    """`name` is the path within prompts/bench, less `.j2`."""
    return _TEMPLATES.get_template(f"{name}.j2").render(values).strip()


def prompt_version(folder: str) -> str:
    """A hash of the templates in that subfolder."""
    texts = (path.read_text(encoding="utf-8") for path in sorted((_FOLDER / folder).glob("*.j2")))
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()[:12]
