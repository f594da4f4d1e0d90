"""The arithmetic and the figures of a worked elbow sheet."""

from exercises.figures.canvas import Figure
from exercises.figures.curve import Curve
from exercises.figures.scatter import render_points
from exercises.kinds.elbow.problem import Elbow
from exercises.notation import format_decimal, format_result
from exercises.parts.index_steps import format_intermediate
from exercises.parts.messages import append_tie_note
from exercises.text import Text, format_list
from reference.arrays import Floats
from reference.elbow import compute_bends, compute_chord, find_elbows
from reference.linkage import label_points


def explain_total(index: int, problem: Elbow, sses: Floats) -> str:
    """Return the working that adds the cluster `sses` of the clustering at `index`."""
    terms = sses[problem.cluster_indices[index]].tolist()
    return " + ".join(format_intermediate(sse, problem.decimals) for sse in terms)


def explain_elbow(_: int, problem: Elbow, curve: Floats) -> Text:
    """Return the working that compares the bend of `curve` at each k."""
    sse = [format_decimal(value, problem.decimals) for value in curve.tolist()]
    line = [format_decimal(value, problem.decimals) for value in compute_chord(curve).tolist()]
    sums = []
    for index, bend in enumerate(compute_bends(curve, problem.bend).tolist(), 1):
        drops = f"({sse[index - 1]} − {sse[index]}) − ({sse[index]} − {sse[index + 1]})"
        formula = f"{line[index]} − {sse[index]}" if problem.bend == "chord" else drops
        sums.append(f"k = {problem.ks[index]}: {formula} {format_result(bend, problem.decimals)}")
    best = [problem.ks[index] for index in find_elbows(curve, problem.bend)]
    reason = Text("{sums}. The largest is at k = {k}.", sums="; ".join(sums), k=format_list(best))
    return append_tie_note(reason, len(best) > 1)


def plot_curve(problem: Elbow, curve: Floats, elbow: float) -> Figure:
    """Plot SSE against k, with a ring on `elbow`."""
    plot = Curve(curve.tolist(), problem.ks[0], Text("Number of clusters, k"), Text("SSE"))
    if problem.bend == "chord":
        plot.add_guide_line(plot.pixels[0], plot.pixels[-1])
    plot.highlight_point(problem.ks.index(int(elbow)), f"k = {int(elbow)}")
    return plot.render_figure(Text("SSE against k, with a ring on the elbow."))


def plot_clusters(problem: Elbow, elbow: float) -> Figure | None:
    """Plot the clustering with `elbow` clusters, if the points can be plotted."""
    clusters = tuple(problem.groups[problem.ks.index(int(elbow))])
    figure = render_points(problem.coordinates, problem.names, [label - 1 for label in label_points(clusters)])
    return figure and figure._replace(caption=Text("The clusters for k = {k}.", k=int(elbow)))
