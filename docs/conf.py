"""The manual as a site: `sphinx-build -W docs site`."""

import re
from dataclasses import is_dataclass
from importlib import metadata

project = "Brogue"
release = metadata.version("brogue")
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]

myst_heading_anchors = 4  # GitHub's, so that one link serves both
default_role = "literal"  # docstrings quote names as Markdown does
suppress_warnings = ["misc.highlighting_failure"]  # examples leave parts out, and CSV has no lexer

autodoc_member_order = "bysource"
autodoc_typehints = "signature"
python_maximum_signature_line_length = 88
toc_object_entries_show_parents = "hide"

html_theme = "furo"
html_title = "Brogue"
html_show_copyright = False


def _add_navigation(app, page: str, source: list[str]) -> None:
    """The index is plain Markdown, for GitHub. Each of its sections becomes one of the sidebar."""
    if page == "index":
        for section in source[0].split("\n## ")[1:]:
            pages = re.findall(r"\]\(([\w-]+)\.(?:md|rst)\)", section)
            lines = ["```{toctree}", ":hidden:", f":caption: {section.splitlines()[0]}", *pages]
            source[0] += "\n".join(["", *lines, "```", ""])


def _link_to_files(app, page: str, source: list[str]) -> None:
    """What lies outside the manual, such as the changelog, is copied into the site as it is."""
    source[0] = source[0].replace("](../", "](path:../")


def _without_fields(app, kind: str, name: str, thing: object, *_) -> tuple[str, None] | None:
    """A record's fields are listed below it, so its signature need not repeat them."""
    is_record = kind == "class" and (is_dataclass(thing) or hasattr(thing, "_fields"))
    return ("", None) if is_record else None


def setup(app) -> None:
    app.connect("autodoc-process-signature", _without_fields)
    app.connect("source-read", _link_to_files)
    app.connect("source-read", _add_navigation)
