"""Build HTML in which text stays text: whatever is not marked as `Html` is escaped."""

from collections.abc import Iterable, Sequence
from html import escape


class Html(str):
    """Markup of our own, which is not escaped again."""


def join(parts: Iterable[object]) -> Html:
    return Html("".join(part if isinstance(part, Html) else escape(str(part)) for part in parts))


def tag(name: str, /, *parts: object, **attributes: object) -> Html:
    """An element. In an attribute's name, `class_` is "class" and `aria_label` is "aria-label".

    >>> tag("p", "1 < 2 ", tag("b", "!"), class_="note")
    '<p class="note">1 &lt; 2 <b>!</b></p>'
    """
    opening = name
    for key, value in attributes.items():
        opening += f' {key.rstrip("_").replace("_", "-")}="{escape(str(value))}"'
    return Html(f"<{opening}>{join(parts)}</{name}>")


def table(header: Sequence[object], rows: Iterable[Sequence[object]], kind: str = "") -> Html:
    """A table whose first column names the rows, inside a <div> of class "table" and `kind`."""
    head = tag("thead", tag("tr", *(tag("th", title) for title in header))) if header else ""
    body = []
    for name, *cells in rows:
        body.append(tag("tr", tag("th", name), *(tag("td", cell) for cell in cells)))
    return tag("div", tag("table", head, tag("tbody", *body)), class_=f"table {kind}".strip())


def page(title: str, style: str, *body: object) -> str:
    """A whole page that needs no other file."""
    meta = Html('<meta charset="utf-8"><meta name="viewport" content="width=device-width">')
    head = tag("head", meta, tag("title", title), tag("style", Html(style)))
    return "<!DOCTYPE html>\n" + tag("html", head, tag("body", *body), lang="en") + "\n"
