"""A spanning tree with its lengths and its cut edges."""

from collections.abc import Collection, Sequence

from exercises.figures.canvas import ALERT, FOREGROUND, MUTED, Canvas, Figure, Pixel, estimate_text_width, get_colour
from exercises.figures.scatter import Scatter, can_plot_points
from exercises.text import Label, Text, format_list
from reference import mst
from reference.arrays import Floats, Group
from reference.linkage import label_points

LEVEL_HEIGHT = 62


def render_spanning_tree(
    points: Floats | None, names: Sequence[str], tree: Sequence[Group], lengths: Sequence[str], cut: Collection[int]
) -> Figure:
    """Render `tree`, with dashed edges at the indices in `cut`.

    Points that cannot be plotted are laid out as a rooted tree.
    """
    caption: Label = Text("The tree. Cut edges are dashed, and each cluster has a shape.") if cut else Text("The tree.")
    canvas: Canvas
    if points is not None and can_plot_points(points):
        canvas = plot = Scatter(points)
        pixels = [plot.locate_point(point) for point in points]
    else:
        canvas, pixels = _lay_out_rooted_tree(tree, max(map(estimate_text_width, [*names, *lengths])))
        caption = Text("{caption} It is not drawn to scale.", caption=caption)

    labels = [label - 1 for label in label_points(mst.cut_tree(tree, cut))]
    colors = [get_colour(cluster) if cut else FOREGROUND for cluster in labels]
    for index, (start, end) in enumerate(tree):
        ends = (pixels[start], pixels[end])
        canvas.add_lines([ends], ALERT if index in cut else colors[start], 1.5, "5 4" if index in cut else "")
        canvas.reserve_line(ends)
    for pixel, name, cluster in zip(pixels, names, labels, strict=True):
        if cut:
            canvas.add_cluster_marker(pixel, cluster)
        else:
            canvas.add_marker(pixel, size=4)
        canvas.add_label(pixel, name)
    for index, ((start, end), length) in enumerate(zip(tree, lengths, strict=True)):
        middle = ((pixels[start][0] + pixels[end][0]) / 2, (pixels[start][1] + pixels[end][1]) / 2)
        canvas.add_label(middle, length, ALERT if index in cut else MUTED, gap=3)
    edges = [f"{names[start]}–{names[end]} ({length})" for (start, end), length in zip(tree, lengths, strict=True)]
    canvas.add_description(Text("Edges, with their lengths: {edges}.", edges=format_list(edges)))
    if cut:
        canvas.add_description(Text("Cut edges: {edges}.", edges=format_list(edges[index] for index in cut)))
    return canvas.render_figure(caption)


def _lay_out_rooted_tree(tree: Sequence[Group], label_width: float) -> tuple[Canvas, list[Pixel]]:
    """Return a canvas and each point's pixel position, with the first point as the root.

    Each leaf has a column and each depth a row. A parent is centred above its children.
    """
    neighbours: list[list[int]] = [[] for _ in range(len(tree) + 1)]
    for start, end in tree:
        neighbours[start].append(end)
        neighbours[end].append(start)
    grid_positions: dict[int, Pixel] = {}
    leaves: list[int] = []

    def place_subtree(point: int, parent: int, depth: int) -> float:
        """Record the (column, depth) of `point` and its descendants, and return the column of `point`."""
        columns = [place_subtree(child, point, depth + 1) for child in neighbours[point] if child != parent]
        if not columns:
            columns = [len(leaves)]
            leaves.append(point)
        grid_positions[point] = ((columns[0] + columns[-1]) / 2, depth)
        return grid_positions[point][0]

    place_subtree(0, 0, 0)
    column_width = max(2 * label_width + 30, 240 / len(leaves))
    pixels = [((x + 0.5) * column_width, 26 + y * LEVEL_HEIGHT) for _, (x, y) in sorted(grid_positions.items())]
    return Canvas(len(leaves) * column_width, max(y for _, y in pixels) + 26), pixels
