"""A worksheet and its key, as two pages of HTML that print on A4 or Letter."""

import re
from pathlib import Path

from minirisk.course.problems import Problem, problems_for
from minirisk.output.files import write_whole
from minirisk.output.html import Html, page, tag

STYLE = """
@page { margin: 14mm 16mm; }
body { font: 11pt/1.35 Georgia, "Times New Roman", serif; max-width: 178mm; margin: auto; }
header { display: flex; justify-content: space-between; align-items: baseline; }
h1 { font-size: 15pt; margin: 0; }
h2 { font-size: 12pt; margin: 4mm 0 1mm; }
p { margin: 1mm 0; }
section { break-inside: avoid; }
.table { display: inline-block; vertical-align: top; margin: 1mm 8mm 1mm 0; }
table { border-collapse: collapse; }
th, td { border: 0.5pt solid #777; padding: 0.5mm 3mm; text-align: center; font-weight: normal; }
thead th { font-weight: bold; }
ol { list-style: lower-alpha; margin: 1mm 0; padding-left: 7mm; }
li { margin-bottom: 1.5mm; }
.room { display: flex; flex-direction: column; height: 116mm; }
.room ol { flex: 1; display: flex; flex-direction: column; }
.room li { flex: 1; }
.room li:last-child { flex: 1.3; }
.working { color: #333; }
.answer { font-weight: bold; }
"""


def write_worksheet(seed: int, folder: Path) -> tuple[Path, Path]:
    """Write this seed's worksheet and its key, and return their paths."""
    sheet, key = folder / f"worksheet-{seed}.html", folder / f"key-{seed}.html"
    numbered = list(enumerate(problems_for(seed), 1))
    name_line = "Name: " + "_" * 32
    advice = tag(
        "p", "Show your working, and leave fractions as fractions. You need no calculator."
    )
    questions = [_unsolved(number, problem) for number, problem in numbered]
    answers = [_solved(number, problem) for number, problem in numbered]
    folder.mkdir(parents=True, exist_ok=True)
    write_whole(
        {
            sheet: _page(f"Worksheet {seed}", name_line, advice, *questions),
            key: _page(f"Key to worksheet {seed}", "", *answers),
        }
    )
    return sheet, key


def _page(title: str, corner: str, *body: Html) -> str:
    header = tag("header", tag("h1", title), tag("span", corner))
    # A line should not break inside a formula.
    unbroken = re.sub(" ([=+−/≤·]) ", "\N{NO-BREAK SPACE}\\1\N{NO-BREAK SPACE}", "".join(body))
    return page(title, STYLE, header, Html(unbroken))


def _unsolved(number: int, problem: Problem) -> Html:
    items = [tag("li", part.question) for part in problem.parts]
    heading = tag("h2", f"{number}. {problem.title}")
    return tag("section", heading, tag("div", *problem.given), tag("ol", *items), class_="room")


def _solved(number: int, problem: Problem) -> Html:
    items = []
    for part in problem.parts:
        working = tag("div", part.working, class_="working")
        items.append(tag("li", part.question, working, tag("div", part.answer, class_="answer")))
    heading = tag("h2", f"{number}. {problem.title}")
    return tag("section", heading, *problem.given, tag("ol", *items))
