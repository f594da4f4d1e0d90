"""How hierarchies are built, what that costs, and minimum spanning trees."""

from itertools import accumulate
from random import Random

from exercises.kinds.concepts.problem import Question
from exercises.kinds.concepts.question_builders import (
    BankEntry,
    Pair,
    RandomTemplate,
    build_multiple,
    build_numeric,
    build_ordering,
    build_single,
    make_correct,
    make_wrong,
)
from exercises.notation import format_sum
from exercises.text import Text, join_with_commas


def _sample_cost_growth(random: Random) -> Question:
    factor, before = random.randint(2, 10), random.randint(2, 40)
    if random.random() < 0.5:
        return build_numeric(
            Text(
                "The proximity matrix for agglomerative clustering takes {before} MB. Going by its space "
                "complexity, how many MB does it take for {factor} times the points?",
                before=before,
                factor=factor,
            ),
            before * factor**2,
            Text("The space is O(N²): {before} × {factor}².", before=before, factor=factor),
        )
    return build_numeric(
        Text(
            "Agglomerative clustering that scans its whole matrix for each merge takes {before} seconds. Going by "
            "its time complexity, how many seconds does it take for {factor} times the points?",
            before=before,
            factor=factor,
        ),
        before * factor**3,
        Text("N − 1 scans of O(N²) entries take O(N³) time: {before} × {factor}³.", before=before, factor=factor),
    )


def _sample_proximity_count(random: Random) -> Question:
    n = random.randint(8, 500)
    return build_numeric(
        Text(
            "Agglomerative clustering starts on {n} points. How many distances must it hold, if each pair of "
            "different points is stored once?",
            n=n,
        ),
        n * (n - 1) // 2,
        Text("There are N(N − 1) / 2 pairs, which is O(N²): {n} × {fewer} / 2.", n=n, fewer=n - 1),
    )


def _sample_remaining_edges(random: Random) -> Question:
    lengths, k = random.sample(range(1, 13), 6), random.randint(3, 4)
    retained = sorted(lengths)[: 1 - k]
    return build_numeric(
        Text(
            "A minimum spanning tree has edges of lengths {lengths}. Divisive clustering cuts it into {k} clusters. "
            "What is the total length of the edges that remain?",
            lengths=join_with_commas(lengths),
            k=k,
        ),
        sum(retained),
        Text(
            "Each cut adds one cluster, so the {cuts} longest edges go. That leaves {kept}.",
            cuts=k - 1,
            kept=format_sum(retained),
        ),
    )


def _sample_edge_cut_order(random: Random) -> Question:
    steps = random.sample(range(1, 9), 5)
    positions = list(accumulate(steps, initial=random.randint(1, 5)))
    return build_ordering(
        Text(
            "Divisive clustering runs on the minimum spanning tree of the numbers {points}. In what order does it "
            "cut these edges?",
            points=join_with_commas(positions),
        ),
        *(
            (f"{low}–{low + step}", Text("Its length is {length}, and longer edges go first.", length=step))
            for step, low in sorted(zip(steps, positions, strict=False), reverse=True)[:4]
        ),
    )


STEP_ORDER = build_ordering(
    Text("Put the steps of agglomerative clustering in the order in which they first happen."),
    (
        Text("Compute the proximity of every pair of points."),
        Text("Each point starts as a cluster, and this is their matrix."),
    ),
    (Text("Find the two closest clusters."), Text("They are the best entry of the matrix.")),
    (Text("Merge two clusters into one."), Text("This leaves one cluster fewer.")),
    (
        Text("Work out the new cluster's proximity to the rest."),
        Text("The linkage says how, and then the search repeats."),
    ),
)

CLUSTER_COUNT_BY_STAGE = build_ordering(
    Text(
        "Agglomerative clustering runs on 20 points. Order these stages by the number of clusters present, the most "
        "first."
    ),
    (Text("Just after the 5th merge"), "20 − 5 = 15"),
    (Text("When the proximity matrix has 12 rows"), Text("It has one row for each cluster, so there are 12.")),
    (Text("When 7 merges remain before all the points are in one cluster"), "1 + 7 = 8"),
    (Text("Just after the 16th merge"), "20 − 16 = 4"),
)

BASIC_COMPLEXITY = build_single(
    Text(
        "What does basic agglomerative clustering of N points cost, if it stores the proximity matrix and scans all of "
        "it for each merge?"
    ),
    make_correct(
        Text("O(N²) space and O(N³) time"), Text("There are N − 1 merges, and each scans a matrix of O(N²) entries.")
    ),
    make_wrong(Text("O(N²) space and O(N²) time"), Text("One scan takes O(N²), and there is one for each merge.")),
    make_wrong(Text("O(N) space and O(N³) time"), Text("The matrix has an entry for each pair of points.")),
    make_wrong(
        Text("O(N³) space and O(N²) time"), Text("One matrix is enough, and filling O(N³) space would take O(N³) time.")
    ),
)

MATRIX_UPDATE = build_single(
    Text("Two clusters have just merged under group average. Which entries of the proximity matrix need new values?"),
    make_correct(
        Text("Those between the new cluster and each other cluster"),
        Text("Two rows are replaced by one, and all the other clusters are unchanged."),
    ),
    make_wrong(
        Text("Those between every two clusters"),
        Text("The proximity of two clusters depends only on their own points."),
    ),
    make_wrong(
        Text("Only the one between the new cluster and its nearest cluster"),
        Text("Later merges may need its proximity to any cluster."),
    ),
    make_wrong(
        Text("Those between the points inside the new cluster"),
        Text("The matrix compares clusters, so it no longer needs these."),
    ),
)

HEAP_COMPLEXITY = build_single(
    Text("What brings the time of agglomerative clustering down from O(N³) to O(N² log N)?"),
    make_correct(
        Text("Keeping the proximities in a heap or sorted structure"),
        Text("Each merge then costs O(N) updates of O(log N), in place of a full scan."),
    ),
    make_wrong(
        Text("Storing just one triangle of the symmetric matrix"),
        Text("That halves the work, which does not change its order."),
    ),
    make_wrong(
        Text("Stopping the merges as soon as two clusters are left"),
        Text("That saves only the last and cheapest merge."),
    ),
    make_wrong(
        Text("Comparing squared distances, to avoid the roots"), Text("That saves a constant amount for each distance.")
    ),
)

SPLIT_COUNT = build_single(
    Text("In how many ways can divisive clustering split N points into two non-empty clusters?"),
    make_correct(
        "2^(N − 1) − 1",
        Text("Each other point is with the first point or not, and they cannot all be. This is too many to try."),
    ),
    make_wrong("N(N − 1) / 2", Text("This counts pairs of points, which are the choices for a first merge.")),
    make_wrong("N − 1", Text("This counts only the cuts of one sorted list.")),
    make_wrong("2^N", Text("This counts each split twice, and allows an empty cluster.")),
)

WARD_SUBOPTIMALITY = build_single(
    Text(
        "Ward's method makes the merge that raises the SSE least. Why can its k clusters still have a higher SSE than "
        "the best k clusters?"
    ),
    make_correct(
        Text("It cannot undo a merge that later proves poor."),
        Text("Each step is the best at the time, but no point ever changes sides."),
    ),
    make_wrong(
        Text("Its random start can lead it into a poor local minimum."),
        Text("It has no random start: each point begins on its own."),
    ),
    make_wrong(
        Text("It moves points between clusters just once after each merge."),
        Text("It never moves a point from one cluster to another."),
    ),
    make_wrong(
        Text("It compares only a sample of the pairs at each step."), Text("It compares every pair of clusters.")
    ),
)

TIED_MERGES = build_single(
    Text(
        "Under complete link, P–Q and Q–R tie as the closest pairs, and P is far from R. Does it matter which pair "
        "merges first?"
    ),
    make_correct(
        Text("Yes: the clusters at later levels can differ."),
        Text("The point that is left out is then far from the new cluster, and may join another."),
    ),
    make_wrong(
        Text("Yes: the first merge has a different height."), Text("The pairs tie, so that height is the same.")
    ),
    make_wrong(
        Text("No: the third point joins next, at the same height."),
        Text("Its distance to the new cluster is that from P to R."),
    ),
    make_wrong(Text("No: Q is placed in both clusters."), Text("The clusters of one level never overlap.")),
)

AGGLOMERATIVE_PROPERTIES = build_multiple(
    Text("Which statements about agglomerative clustering are true?"),
    make_correct(
        Text("Two points that have merged stay together at every later level."), Text("A merge is never undone.")
    ),
    make_correct(
        Text("With single link it can run on a matrix of distances, without coordinates."),
        Text("It needs only the distances between points."),
    ),
    make_correct(Text("With no ties, repeated runs give the same tree."), Text("Nothing in it is random.")),
    make_wrong(
        Text("It needs less memory than k-means on large data sets."),
        Text("Its matrix takes O(N²) space, while k-means is linear in N."),
    ),
    make_wrong(
        Text("Every level is the best clustering of that size by SSE."),
        Text("Its choices are greedy, and it optimises no global objective."),
    ),
    make_wrong(
        Text("The linkage changes the heights, but never which clusters are formed."),
        Text("After the first merge, different linkages can pick different pairs."),
    ),
)

SPANNING_TREE_PROPERTIES = build_multiple(
    Text("No two distances among N points are equal. Which statements about their minimum spanning tree must be true?"),
    make_correct(Text("It has N − 1 edges."), Text("Fewer would not connect the points, and more would make a cycle.")),
    make_correct(
        Text("It joins each point to that point's nearest neighbour."),
        Text("Otherwise that edge could replace a longer one."),
    ),
    make_correct(Text("Exactly one path in it joins any two points."), Text("It is connected, and has no cycle.")),
    make_wrong(
        Text("It consists of the N − 1 shortest distances."), Text("Those may form a cycle, and leave a point out.")
    ),
    make_wrong(Text("No point has more than two edges."), Text("A central point can have several.")),
    make_wrong(
        Text("It depends on the point from which it is grown."),
        Text("With no ties, there is only one minimum spanning tree."),
    ),
)

SPANNING_TREE_EQUIVALENCE = build_single(
    Text(
        "Cutting the k − 1 longest edges of a minimum spanning tree gives k clusters. With no ties, which method "
        "always gives the same ones?"
    ),
    make_correct(Text("Single link (MIN)"), Text("Its merges are the tree's edges, from the shortest to the longest.")),
    make_wrong(Text("Complete link (MAX)"), Text("It goes by farthest pairs, which the tree does not record.")),
    make_wrong(Text("Group average"), Text("It uses all pairs, and the tree keeps only the shortest links.")),
    make_wrong(Text("Bisecting k-means"), Text("It is divisive too, but splits by SSE and not at the widest gap.")),
)

OUTLIER_MERGE = build_single(
    Text(
        "One point is farther from every other point than any two of those are from each other. What does group "
        "average do with it?"
    ),
    make_correct(
        Text("It leaves it alone until the last merge."),
        Text("Every mean distance that involves it exceeds every one that does not."),
    ),
    make_wrong(Text("It merges it first, to remove the largest distance."), Text("The closest clusters merge first.")),
    make_wrong(
        Text("It leaves it out of the finished tree."), Text("Merging goes on until one cluster holds every point.")
    ),
    make_wrong(Text("It adds it to the first pair that forms."), Text("Any other point is nearer to that pair.")),
)

PRIM_NEXT_EDGE = build_single(
    Text("A minimum spanning tree is being grown from one point. Which edge is added next?"),
    make_correct(
        Text("The shortest from any point in the tree to a point outside it"),
        Text("This is Prim's rule. It adds one new point and makes no cycle."),
    ),
    make_wrong(
        Text("The shortest from the point added last to a point outside the tree"),
        Text("That makes a path. An earlier point may have a shorter edge."),
    ),
    make_wrong(
        Text("The shortest from the starting point to a point outside the tree"),
        Text("That makes a star. A later point may have a shorter edge."),
    ),
    make_wrong(
        Text("The shortest unused one between two points in the tree"),
        Text("That would close a cycle, and reach no new point."),
    ),
)

HIERARCHY_USE_CASE = build_single(
    Text("Which task calls for hierarchical clustering more than for one run of k-means?"),
    make_correct(
        Text("Arranging 200 species into families and subfamilies"),
        Text("The result must have groups within groups, and the data is small."),
    ),
    make_wrong(
        Text("Dividing ten million customers into five segments"),
        Text("One level is enough, and there are too many pairs to compare."),
    ),
    make_wrong(
        Text("Choosing 16 typical colours from a large photograph"),
        Text("This needs a known number of prototypes, and no nesting."),
    ),
    make_wrong(
        Text("Placing three depots at the centres of their delivery areas"),
        Text("This asks directly for three centroids."),
    ),
)

QUESTIONS: tuple[BankEntry, ...] = (
    Pair("agglomerative-steps", "exam", STEP_ORDER, CLUSTER_COUNT_BY_STAGE),
    Pair("agglomerative-cost", "homework", BASIC_COMPLEXITY, MATRIX_UPDATE),
    Pair("agglomerative-cost", "homework", HEAP_COMPLEXITY, SPLIT_COUNT),
    Pair("greedy-merges", "exam", WARD_SUBOPTIMALITY, TIED_MERGES),
    Pair("greedy-merges", "exam", AGGLOMERATIVE_PROPERTIES, SPANNING_TREE_PROPERTIES),
    Pair("spanning-tree-cuts", "homework", SPANNING_TREE_EQUIVALENCE, OUTLIER_MERGE),
    Pair("spanning-tree-growth", "exam", PRIM_NEXT_EDGE, HIERARCHY_USE_CASE),
    RandomTemplate("numeric", _sample_cost_growth),
    RandomTemplate("numeric", _sample_proximity_count),
    RandomTemplate("numeric", _sample_remaining_edges),
    RandomTemplate("ordering", _sample_edge_cut_order),
)
