"""Tables that show the clustering of a problem."""

from collections.abc import Sequence

from exercises.parts.messages import CLUSTER, build_points_table
from exercises.tables import Column, Table, build_numbered_rows
from exercises.text import Label, Text, format_list
from reference.arrays import Floats

CLUSTERS = Text("Clusters")


def build_members_table(clusters: Sequence[Sequence[str]], title: Label = CLUSTERS) -> Table:
    """Return the table of each cluster's members."""
    members = Column("members", Text("Points"), given=[format_list(names) for names in clusters])
    return Table("given", title, CLUSTER, build_numbered_rows(len(clusters), "c"), [members])


def build_cluster_column(labels: Sequence[int]) -> Column:
    """Return the column that shows each point's cluster."""
    return Column("cluster", CLUSTER, given=[f"c{label + 1}" for label in labels])


def build_labelled_table(names: Sequence[str], points: Floats, labels: Sequence[int]) -> Table:
    """Return the table of each point's position and cluster."""
    table = build_points_table(names, points)
    table.columns = [*table.columns, build_cluster_column(labels)]
    return table
