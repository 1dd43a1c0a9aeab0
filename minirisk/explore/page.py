"""The sections as HTML: all on one page, or one in a notebook. Every step is written out."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from minirisk.explore.data import Data
from minirisk.explore.listing import listing
from minirisk.explore.pictures import image_address
from minirisk.explore.sections import boosting, cart, forest, grey, pca, smote, threshold
from minirisk.explore.steps import Step
from minirisk.output.html import Html, page, tag

SECTIONS = {
    "cart": cart,
    "forest": forest,
    "boosting": boosting,
    "smote": smote,
    "pca": pca,
    "grey": grey,
    "threshold": threshold,
}

FORMULA = re.compile(r"(\S+(?: [-+·/=≤] \S+)+)")

HOW_TO_USE = (
    "Each section is a real run of one algorithm. Step through it with the slider, the buttons or "
    "the ← and → keys. Beside each step is the code that did it, with this step's values in yellow."
)
ONLY_FOR_LEARNING = (
    "Two columns and a few rows show how a method works, but not how well it works. To compare "
    "methods on a whole table, use minirisk train."
)


@dataclass(repr=False)
class Section:
    """One algorithm's run. A notebook shows it with its slider; `steps` holds its sentences."""

    topic: str
    title: str
    idea: str
    steps: list[Step]
    data: Data

    def __repr__(self) -> str:
        steps = (f"{n}. {step.title}. {step.text}" for n, step in enumerate(self.steps, start=1))
        return "\n\n".join([self.title, self.idea, " ".join(self.data.notes), *steps])

    def _repr_html_(self) -> str:
        """A frame is a page of its own, so its style, script and keys touch nothing else."""
        inner = _page(self.title, _section(self), _notes(self.data))
        style = "width: 100%; height: 820px; border: 0"
        return tag("iframe", srcdoc=inner, title=self.title, style=style)


def make_section(topic: str, data: Data) -> Section:
    module = SECTIONS[topic]
    return Section(topic, module.TITLE, module.IDEA, list(module.steps(data)), data)


def whole_page(data: Data) -> str:
    sections = [make_section(topic, data) for topic in SECTIONS]
    title = "minirisk: watch the algorithms run"
    links = [tag("a", SECTIONS[topic].SHORT_TITLE, href=f"#{topic}") for topic in SECTIONS]
    header = tag("header", tag("h1", title), tag("p", HOW_TO_USE), _notes(data))
    main = tag("main", *map(_section, sections))
    return _page(title, header, tag("nav", *links), main, tag("footer", ONLY_FOR_LEARNING))


def _page(title: str, *body: Html) -> str:
    folder = Path(__file__).parent
    style = (folder / "page.css").read_text(encoding="utf-8")
    script = (folder / "page.js").read_text(encoding="utf-8")
    return page(title, style, *body, tag("script", Html(script)))


def _notes(data: Data) -> Html:
    return tag("ul", *(tag("li", note) for note in data.notes), class_="notes")


def _section(section: Section) -> Html:
    n_steps = len(section.steps)
    slider = f'<input type="range" min="1" max="{n_steps}" value="1" aria-label="Step">'
    controls = tag(
        "div",
        tag("button", "←", tag("span", " Back"), class_="back", aria_label="Back"),
        Html(slider),
        tag("button", tag("span", "Next "), "→", class_="next", aria_label="Next"),
        tag("output", f"1 of {n_steps}"),
        class_="controls",
    )
    address_of = cache(image_address)  # a picture that stays for several steps is drawn once
    steps = []
    for number, step in enumerate(section.steps):
        parts = [tag("h3", step.title), _paragraph(step.text)]
        for picture in step.pictures:
            parts.append(_image(address_of(picture), picture.title))
        parts.append(tag("div", *map(listing, step.code), class_="listing", tabindex=0))
        steps.append(tag("div", *parts, class_="step" if number else "step shown"))
    heading = tag("h2", section.title), tag("p", section.idea, class_="idea")
    body = tag("div", *steps, aria_live="polite")
    return tag("section", *heading, controls, body, id=section.topic)


def _paragraph(text: str) -> Html:
    """Each formula gets a <span>, so that a line breaks before it and not inside it."""
    pieces = FORMULA.split(text)  # every second piece is a formula
    return tag("p", *(tag("span", piece) if i % 2 else piece for i, piece in enumerate(pieces)))


def _image(address: str, description: str) -> Html:
    """The address is already quoted, and escaping its < and > again would only make it longer."""
    opening = tag("img", alt=description).removesuffix("></img>")
    return Html(f'{opening} src="{address}">')
