"""Validity indices as a student computes them on paper, sharing no code with the product.

`round_value` is applied to every intermediate value. It may round, truncate or keep it.
"""

import math
from statistics import fmean


def make_rounder(decimal_places):
    return lambda value: round(value, decimal_places)


def make_truncator(decimal_places):
    return lambda value: math.trunc(round(value * 10**decimal_places, 6)) / 10**decimal_places


def compute_centroid(points, round_value):
    return [round_value(fmean(axis)) for axis in zip(*points, strict=True)]


def sum_rounded_squares(first, second, round_value):
    return sum(round_value((a - b) ** 2) for a, b in zip(first, second, strict=True))


def compute_squared_distance(first, second, round_value):
    return round_value(round_value(math.dist(first, second)) ** 2)


def _build_axis_cells(row, position):
    return {f"{row}.{axis}": value for axis, value in zip("xyz", position, strict=False)}


def solve_cohesion(points, clusters, round_value, square=sum_rounded_squares, number=""):
    sheet, wss = {}, 0
    for j, names in enumerate(clusters, 1):
        centre = compute_centroid([points[name] for name in names], round_value)
        cluster_wss = round_value(sum(square(points[name], centre, round_value) for name in names))
        sheet |= _build_axis_cells(f"centroids{number}.c{j}", centre) | {f"clusters{number}.c{j}.wss": cluster_wss}
        wss += cluster_wss
    return sheet | {f"result{number}.wss": round_value(wss)}


def solve_sse(points, clusters, round_value, square=sum_rounded_squares, by_subtraction=False):
    sheet, mean = solve_cohesion(points, clusters, round_value, square), compute_centroid(points.values(), round_value)
    if by_subtraction:
        tss = sum(square(point, mean, round_value) for point in points.values())
        bss = tss - sheet["result.wss"]
    else:
        bss = sum(
            len(c) * square(compute_centroid([points[name] for name in c], round_value), mean, round_value)
            for c in clusters
        )
        tss = bss + sheet["result.wss"]
    return (
        sheet
        | _build_axis_cells("centroids.all", mean)
        | {"result.bss": round_value(bss), "result.tss": round_value(tss)}
    )


def solve_silhouette(points, clusters, round_value, distance=math.dist, number=""):
    def compute_mean_distance(name, others):
        return round_value(
            fmean(round_value(distance(points[name], points[second])) for second in others if second != name)
        )

    sheet, values = {}, {}
    for j, cluster in enumerate(clusters, 1):
        for name in cluster:
            a = compute_mean_distance(name, cluster)
            b = min(compute_mean_distance(name, second) for second in clusters if second is not cluster)
            values[name] = round_value(1 - round_value(a / b) if a < b else round_value(b / a) - 1)
            row = f"points{number}.{name}"
            sheet |= {f"{row}.a": a, f"{row}.b": b, f"{row}.s": values[name]}
        sheet[f"clusters{number}.c{j}.mean"] = round_value(fmean(values[name] for name in cluster))
    return sheet | {f"result{number}.mean": round_value(fmean(values.values()))}


def solve_entropy(counts, round_value, log=math.log2, number=""):
    sheet, total = {}, 0
    for j, row in enumerate(counts, 1):
        shares = [round_value(count / sum(row)) for count in row]
        entropy = round_value(sum(round_value(-p * round_value(log(p))) for p in shares if p))
        sheet[f"clusters{number}.c{j}.entropy"] = entropy
        total += round_value(round_value(sum(row) / sum(map(sum, counts))) * entropy)
    return sheet | {f"result{number}.entropy": round_value(total)}
