"""A report as one page, which runs no script and loads nothing."""

from collections.abc import Iterator
from html import escape
from pathlib import Path

from .explain import reasons
from .listing import Brackets, profile_summary, verdicts_of
from .nests import Nest, Report
from .picture import ARROWHEAD, figure

# Longer stretches without a nest are folded away.
LONGEST_GAP, CONTEXT = 12, 3


def card(nest: Nest, number: int, meanings: dict[str, str]) -> str:
    parts = [f"<p>{escape(verdict[:1].upper() + verdict[1:])}</p>" for verdict in verdicts_of(nest)]
    if nest.reason in meanings:
        parts.append(f"<details><summary>What this means</summary><p>{escape(meanings[nest.reason])}</p>"
                     f"<p>For an example: <code>facet explain {escape(nest.reason)}</code></p></details>")
    if nest.slices:
        parts.append(f'<div class="figures">{"".join(map(figure, nest.slices))}</div>')
    if nest.plan:
        parts.append(f"<details><summary>The plan, as <code>--facet-plan</code> reads it</summary>"
                     f"<pre>{escape(nest.plan)}</pre></details>")
    if nest.listing:
        parts.append(f"<details><summary>The new loops, as pseudo-C</summary>"
                     f"<pre>{escape(nest.listing)}</pre></details>")
    return f'<div class="verdict {state_of(nest)}" id="nest{number}">{"".join(parts)}</div>'


def state_of(nest: Nest) -> str:
    return "done" if nest.optimised else "left"


def source_of(nests: list[Nest], source: list[str], cards: dict[int, str]) -> Iterator[str]:
    brackets = Brackets(nests)

    def rows(first: int, end: int) -> str:
        def row(line: int) -> str:
            around = [nest for nest in nests if nest.line <= line <= nest.last_line]
            return (f'<span class="{state_of(around[-1]) if around else ""}"><i>{line:5} {brackets.at(line)} </i>'
                    f"{escape(source[line - 1])}</span>")

        return f'<pre class="source">{"".join(map(row, range(first, min(end, len(source) + 1))))}</pre>'

    def gap(first: int, end: int) -> str:
        if end - first <= LONGEST_GAP:
            return rows(first, end)
        return (f'{rows(first, first + CONTEXT)}<details class="gap"><summary>{end - first - 2 * CONTEXT} more lines'
                f"</summary>{rows(first + CONTEXT, end - CONTEXT)}</details>{rows(end - CONTEXT, end)}")

    # A verdict follows its nest, or its first lines if the nest is long or holds others.
    line = 1
    for nest, following in zip(nests, [*(nest.line for nest in nests[1:]), len(source) + 1]):
        start = max(line, nest.line)
        end = max(start, min(nest.last_line + 1, nest.line + 2 * LONGEST_GAP, max(following, nest.line + 1)))
        yield gap(line, start) + rows(start, end) + cards[id(nest)]
        line = end
    yield gap(line, len(source) + 1)


def render(report: Report) -> str:
    meanings = {name: reason.meaning for name, reason in reasons(is_fortran=False).items()}
    cards = {id(nest): card(nest, number, meanings) for number, nest in enumerate(report.nests)}
    numbers = {id(nest): number for number, nest in enumerate(report.nests)}
    profile = report.profile
    index = "".join(
        "<tr>" + (f'<td class="share">{profile.share(nest.seconds)}</td>' if profile else "")
        + f'<td><a href="#nest{numbers[id(nest)]}">{escape(nest.file)}:{nest.line}</a></td>'
        f'<td>{escape(nest.function)}</td><td class="{state_of(nest)}">{escape(nest.reason or "optimised")}</td></tr>'
        for nest in report.ranked()
    )
    body = [f"<h1>Facet report</h1><p>{report.total()}</p>",
            *(f"<p>{escape(sentence)}</p>" for sentence in (profile_summary(report, profile) if profile else [])),
            *(f'<pre class="verdict left">{escape(problem)}</pre>' for problem in report.problems),
            f"<table>{index}</table>"]
    for file, nests in report.by_file().items():
        body += [f"<h2>{escape(file)}</h2>", *source_of(nests, report.lines_of(file), cards)]
    style = Path(__file__).with_name("page.css").read_text("utf-8")
    return ('<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8"><title>Facet report</title>\n'
            '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
            """<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">\n"""
            f"<style>\n{style}</style></head><body>\n" + "\n".join([*body, ARROWHEAD]) + "\n</body></html>\n")
