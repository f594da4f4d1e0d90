"""A dendrogram, with its cut."""

from collections.abc import Sequence

from exercises.figures.axes import TICK_SIZE, Axes, build_category_scale, build_numeric_scale
from exercises.figures.canvas import ALERT, FOREGROUND, Figure, estimate_text_width, get_colour
from exercises.notation import format_set
from exercises.text import Label, Text
from reference.arrays import Group
from reference.linkage import Clusters, build_singletons, find_merging_indices, label_points, merge_clusters


def render_dendrogram(
    names: Sequence[str],
    merges: Sequence[Group],
    heights: Sequence[float],
    *,
    base: float = 0,
    downward: bool = False,
    cut: tuple[float, Clusters] | None = None,
    caption: Label = "",
) -> Figure:
    """Render a dendrogram, with a dashed line and coloured clusters if there is a `cut`.

    `merges` holds each new cluster's members. Leaves are at height `base`; with `downward`, heights decrease from it.
    """
    clusters = build_singletons(len(names))
    leaves: dict[Group, list[int]] = {cluster: list(cluster) for cluster in clusters}
    children = []
    for members in merges:
        left, right = (clusters[index] for index in find_merging_indices(clusters, members))
        children.append((left, right))
        leaves[members] = leaves[left] + leaves[right]
        clusters = merge_clusters(clusters, members)
    order = [leaf for cluster in clusters for leaf in leaves[cluster]]

    levels = [base, *heights, *([cut[0]] if cut else [])]
    y_scale = build_numeric_scale(min(levels), max(levels), Text("Similarity") if downward else Text("Height"))
    if downward:
        y_scale = y_scale._replace(low=y_scale.high, high=y_scale.low)
    x_scale = build_category_scale([names[leaf] for leaf in order])
    leaf_width = max(300 / len(names), *(estimate_text_width(name, TICK_SIZE) + 4 for name in names))
    plot = Axes(x_scale, y_scale, leaf_width * len(names), vertical_grid=False)
    labels = label_points(cut[1]) if cut else []
    tops: dict[Group, tuple[float, float]] = {(leaf,): (leaf_index, base) for leaf_index, leaf in enumerate(order)}
    for members, height, (left, right) in zip(merges, heights, children, strict=True):
        (x1, y1), (x2, y2) = tops[left], tops[right]
        tops[members] = ((x1 + x2) / 2, height)
        pair = {"one": format_set(left, names), "other": format_set(right, names)}
        plot.add_description(Text("{one} and {other} join at {height}.", height=f"{height:g}", **pair))
        is_below_cut = cut and len({labels[point] for point in members}) == 1
        color = get_colour(labels[members[0]] - 1) if is_below_cut else FOREGROUND
        plot.add_lines([plot.to_polyline((x1, y1), (x1, height), (x2, height), (x2, y2))], color, 2)
    if cut:
        plot.add_lines([plot.to_polyline((plot.x.low, cut[0]), (plot.x.high, cut[0]))], ALERT, 1.5, "6 4")
        plot.add_description(Text("The cut is at {height}.", height=f"{cut[0]:g}"))
    default_caption = Text("The dendrogram. The dashed line is the cut.") if cut else Text("The dendrogram.")
    return plot.render_figure(caption or default_caption)
