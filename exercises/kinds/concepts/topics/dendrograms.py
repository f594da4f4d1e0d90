"""Reading a dendrogram, and matching it to nested clusters."""

from collections.abc import Callable
from functools import reduce
from random import Random

from exercises.kinds.concepts.figures import Picture, Tree
from exercises.kinds.concepts.problem import Question
from exercises.kinds.concepts.question_builders import (
    BankEntry,
    Pair,
    RandomTemplate,
    as_set,
    build_multiple,
    build_numeric,
    build_ordering,
    build_single,
    make_correct,
    make_option,
    make_wrong,
)
from exercises.notation import format_exact
from exercises.text import Text, join_with_commas
from reference.linkage import build_singletons, merge_clusters

NAMES = "PQRSTU"  # not the letters that options have


def _sample_tree(random: Random) -> Tree:
    """Return a random tree with integer heights up to 8, so that each lies on a grid line."""
    clusters, merges = [[name] for name in NAMES], []
    while len(clusters) > 1:
        random.shuffle(clusters)
        merges.append(sorted(clusters.pop() + clusters.pop()))
        clusters.append(merges[-1])
    return Tree(names=list(NAMES), merges=merges, heights=sorted(random.sample(range(1, 9), len(merges))))


def _cut_tree(tree: Tree, merge_count: int) -> list[list[str]]:
    """Return the clusters after `merge_count` merges."""
    clusters = reduce(merge_clusters, tree.groups[:merge_count], build_singletons(len(NAMES)))
    return [[NAMES[point] for point in cluster] for cluster in clusters]


def _format_nested(tree: Tree, members: list[str]) -> str:
    """Format the cluster `members` with braces around each cluster inside it."""
    if len(members) == 1:
        return members[0]
    halves = [cluster for cluster in _cut_tree(tree, tree.merges.index(members)) if cluster[0] in members]
    return as_set(_format_nested(tree, half) for half in halves)


def _swap_leaves(tree: Tree, random: Random) -> Tree:
    """Return a copy of `tree` with two random leaves swapped."""
    first, second = random.sample(NAMES, 2)
    swapped = {first: second, second: first}
    merges = [sorted(swapped.get(name, name) for name in merge) for merge in tree.merges]
    return tree.model_copy(update={"merges": merges})


def _sample_similar_trees(random: Random, format_tree: Callable[[Tree], str]) -> dict[str, Tree]:
    """Return four trees by their distinct texts. Each derives from another, so none is evidently the source."""
    tree = _sample_tree(random)
    trees = {format_tree(tree): tree}
    while len(trees) < 4:
        variant = _swap_leaves(random.choice(list(trees.values())), random)
        trees.setdefault(format_tree(variant), variant)
    return trees


def _format_cut(tree: Tree, merge_count: int) -> str:
    return join_with_commas(map(as_set, _cut_tree(tree, merge_count)))


def _sample_cluster_count(random: Random) -> Question:
    tree = _sample_tree(random)
    below = random.randint(1, len(tree.merges) - 1)
    return build_numeric(
        Text(
            "How many clusters does a cut at height {height} leave? A point on its own counts as a cluster.",
            height=format_exact(tree.heights[below - 1] + 0.5),
        ),
        len(NAMES) - below,
        Text("The cut crosses one branch for each cluster: {clusters}.", clusters=_format_cut(tree, below)),
        Picture(dendrogram=tree),
    )


def _sample_merge_height(random: Random) -> Question:
    tree = _sample_tree(random)
    index = random.randrange(1, len(tree.merges))
    first, second = (random.choice(half) for half in _cut_tree(tree, index) if half[0] in tree.merges[index])
    return build_numeric(
        Text("At what height do {one} and {other} first belong to the same cluster?", one=first, other=second),
        tree.heights[index],
        Text("Their branches meet in the merge that forms {cluster}.", cluster=as_set(tree.merges[index])),
        Picture(dendrogram=tree),
    )


def _sample_nested_clusters(random: Random) -> Question:
    trees = _sample_similar_trees(random, lambda tree: _format_nested(tree, list(NAMES)))
    displayed = random.choice(list(trees.values()))
    options = []
    for option, tree in trees.items():
        if tree is displayed:
            options.append(make_correct(option, Text("Each pair of braces holds the leaves under one merge.")))
        else:
            absent = as_set(next(cluster for cluster in tree.merges if cluster not in displayed.merges))
            options.append(make_wrong(option, Text("No merge forms {cluster}.", cluster=absent)))
    text = Text("Each pair of braces is a cluster. Which nesting matches the dendrogram?")
    return build_single(text, *options, picture=Picture(dendrogram=displayed))


def _sample_three_cluster_cut(random: Random) -> Question:
    merge_count = len(NAMES) - 3
    trees = _sample_similar_trees(random, lambda tree: _format_cut(tree, merge_count))
    displayed = random.choice(list(trees.values()))
    cut = _cut_tree(displayed, merge_count)
    options = []
    for option, tree in trees.items():
        if tree is displayed:
            reason = Text("Undoing the two highest merges leaves these.")
        else:
            absent = next(cluster for cluster in _cut_tree(tree, merge_count) if cluster not in cut)
            reason = Text("{cluster} is not one of the branches at that level.", cluster=as_set(absent))
        options.append(make_option(tree is displayed, option, reason))
    text = Text("The dendrogram is cut to leave three clusters. Which are they?")
    return build_single(text, *options, picture=Picture(dendrogram=displayed))


def _describe_merge_height(tree: Tree, members: list[str]) -> Text:
    return Text("It forms at height {height}.", height=format_exact(tree.heights[tree.merges.index(members)]))


def _sample_clusters_in_tree(random: Random) -> Question:
    tree = _sample_tree(random)
    clusters = random.sample(tree.merges[:-1], random.randint(2, 4))
    options = [make_correct(as_set(members), _describe_merge_height(tree, members)) for members in clusters]
    while len(options) < 6:
        members = random.choice(_swap_leaves(tree, random).merges)
        if members not in tree.merges and all(option.text != as_set(members) for option in options):
            superset = as_set(next(merge for merge in tree.merges if set(members) <= set(merge)))
            reason = Text("The smallest cluster that holds them all is {cluster}.", cluster=superset)
            options.append(make_wrong(as_set(members), reason))
    text = Text("Which of these sets are clusters at some level of the dendrogram?")
    return build_multiple(text, *options, picture=Picture(dendrogram=tree))


def _sample_merge_order(random: Random) -> Question:
    tree = _sample_tree(random)
    while sorted(tree.merges, key=len) == tree.merges:  # or their sizes alone would give the order
        tree = _sample_tree(random)
    return build_ordering(
        Text("In what order did agglomerative clustering form these clusters?"),
        *((as_set(members), _describe_merge_height(tree, members)) for members in tree.merges[:-1]),
        picture=Picture(dendrogram=tree),
    )


JOIN_HEIGHT = build_single(
    Text("What does the height of a join in a dendrogram show?"),
    make_correct(
        Text("How far apart the two clusters were when they merged"),
        Text("The height is their distance under the linkage used."),
    ),
    make_wrong(
        Text("How many points the two clusters hold between them"), Text("The leaves below the join show that.")
    ),
    make_wrong(
        Text("How many merges had been made before this one"),
        Text("That gives only the order. Heights also show how large each step was."),
    ),
    make_wrong(
        Text("How far the new cluster is from the mean of all the data"),
        Text("Only the two clusters that merge enter into it."),
    ),
)

HEIGHT_GAP = build_single(
    Text(
        "In a dendrogram, every merge is below height 2 except the last three, which are at 9, 10 and 11. How many "
        "clusters does this suggest?"
    ),
    make_correct("4", Text("A cut in the long gap from 2 to 9 undoes three merges, which leaves four clusters.")),
    make_wrong("3", Text("This keeps the merge at 9, which is nearly as high as the last two.")),
    make_wrong("2", Text("This keeps the high merges at 9 and 10.")),
    make_wrong("6", Text("This also undoes two low merges, within tight groups.")),
)

SINGLE_LINK_PROPERTIES = build_multiple(
    Text("Which statements about a single-link dendrogram of N points are true?"),
    make_correct(
        Text("It records N − 1 merges of two clusters."),
        Text("Each merge lowers the number of clusters by one, from N to 1."),
    ),
    make_correct(
        Text("Swapping the two branches under a join leaves its meaning unchanged."),
        Text("The clusters and their heights stay the same."),
    ),
    make_correct(
        Text("A higher cut never gives more clusters than a lower one."), Text("Going up, clusters only merge.")
    ),
    make_wrong(
        Text("Leaves that stand side by side are each other's nearest points."),
        Text("They may not meet until the very last merge."),
    ),
    make_wrong(
        Text("The gap between two leaves along the bottom shows their distance."),
        Text("Leaves are evenly spaced. Only heights carry distances."),
    ),
    make_wrong(
        Text("Its top join is at the largest distance between any two points."),
        Text("That holds for complete link. Single link uses the nearest pair of the last two clusters."),
    ),
)

COMPLETE_LINK_INFORMATION = build_multiple(
    Text(
        "You have only a complete-link dendrogram of many points, with named leaves and no equal heights. What can you "
        "read from it?"
    ),
    make_correct(Text("The members of each cluster"), Text("They are the leaves below its join.")),
    make_correct(Text("The order of the merges"), Text("With complete link, later merges are higher.")),
    make_correct(Text("Which two points are the closest of all"), Text("They form the lowest join.")),
    make_wrong(
        Text("The distance between every two points"),
        Text("A join records one distance for all the pairs that it brings together."),
    ),
    make_wrong(Text("The coordinates of each cluster's centroid"), Text("A dendrogram holds no coordinates.")),
    make_wrong(
        Text("Which attribute separates the clusters best"),
        Text("The attributes were combined into distances before the tree was built."),
    ),
)

QUESTIONS: tuple[BankEntry, ...] = (
    Pair("dendrogram-height", "homework", JOIN_HEIGHT, HEIGHT_GAP),
    Pair("dendrogram-properties", "exam", SINGLE_LINK_PROPERTIES, COMPLETE_LINK_INFORMATION),
    RandomTemplate("numeric", _sample_cluster_count),
    RandomTemplate("numeric", _sample_merge_height),
    RandomTemplate("single", _sample_nested_clusters),
    RandomTemplate("single", _sample_three_cluster_cut),
    RandomTemplate("multiple", _sample_clusters_in_tree),
    RandomTemplate("ordering", _sample_merge_order),
)
