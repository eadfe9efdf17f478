"""Draws a slice of a nest's iterations, with its tiles and dependences, as SVG."""

import math
from html import escape

from .nests import Slice

STEP, MARGIN, RADIUS = 26, 34, 3.5
# These stay apart for colour-blind readers, lightened by the page's style.
TILE_COLOURS = ["#56b4e9", "#e69f00", "#009e73", "#cc79a7", "#f0e442", "#0072b2", "#999999"]
ARROWHEAD = ('<svg width="0" height="0" aria-hidden="true"><marker id="head" viewBox="0 0 6 6" refX="6" refY="3" '
             'markerWidth="5" markerHeight="5" orient="auto"><path d="M0 0L6 3L0 6z" fill="#b3261e"/></marker></svg>')


def arrow(start: tuple[float, float], end: tuple[float, float]) -> str:
    """One that passes over other points bends around them."""
    across, down = end[0] - start[0], end[1] - start[1]
    length = math.hypot(across, down) or 1
    x, y = across / length, down / length
    bend = 0 if length < 1.5 * STEP else STEP / 2
    gap = RADIUS + 1
    return (f'<path class="arrow" d="M{start[0] + gap * x:.1f} {start[1] + gap * y:.1f}'
            f'Q{start[0] + across / 2 + bend * y:.1f} {start[1] + down / 2 - bend * x:.1f} '
            f'{end[0] - gap * x:.1f} {end[1] - gap * y:.1f}" marker-end="url(#head)"/>')


def caption(picture: Slice) -> str:
    order = "An arrow joins iterations that must keep their order." if picture.arrows else "These run in any order."
    if not picture.tile_sides:
        return order
    sides = " by ".join(f"{length} along {along}" for along, length in picture.tile_sides)
    return f"{order} A colour is a tile, drawn small: the real ones are {sides}."


def figure(picture: Slice) -> str:
    places = [(MARGIN + STEP * inner, MARGIN + STEP * outer) for outer, inner, _ in picture.points]
    width, height = (max((place[axis] for place in places), default=0) + MARGIN for axis in (0, 1))
    shapes = [f'<text x="{MARGIN - 8}" y="13">{escape(picture.inner)} →</text>',
              f'<text x="4" y="{height - 5}">↓ {escape(picture.outer)}</text>']
    if picture.tile_sides:
        shapes += [f'<rect class="tile" x="{x - STEP / 2}" y="{y - STEP / 2}" width="{STEP}" height="{STEP}" '
                   f'fill="{TILE_COLOURS[tile % len(TILE_COLOURS)]}"/>'
                   for (x, y), (_, _, tile) in zip(places, picture.points)]
    shapes += [f'<circle cx="{x}" cy="{y}" r="{RADIUS}"/>' for x, y in places]
    shapes += [arrow(places[start], places[end]) for start, end in picture.arrows]
    title = escape(f"The first iterations of the loops over {picture.outer} and {picture.inner}")
    return (f'<figure><svg role="img" aria-label="{title}" width="{width}" height="{height}">{"".join(shapes)}</svg>'
            f"<figcaption>{escape(caption(picture))}</figcaption></figure>")
