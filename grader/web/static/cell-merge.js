// The merge rule of grader/submissions/cell_merge.py. Cells are an object of cell id to a list of [text, version].

const includesVersion = (newer, older) => Object.entries(older).every(([pageId, number]) => (newer[pageId] ?? 0) >= number);

const includesValue = (values, [, version]) => values.some(([, other]) => includesVersion(other, version));

// Return `stored` with `edits` applied. Concurrent values are all retained, even equal ones, which the server joins.
export function mergeCells(stored, edits) {
  const merged = { ...stored };
  for (const [cellId, values] of Object.entries(edits)) {
    for (const value of values) {
      const previous = merged[cellId] ?? [];
      if (includesValue(previous, value)) continue;
      const isReplaced = ([, version]) => includesVersion(value[1], version);
      const index = previous.findIndex(isReplaced);
      merged[cellId] = previous.filter((other) => !isReplaced(other)).toSpliced(index < 0 ? previous.length : index, 0, value);
    }
  }
  return merged;
}

// Return the values of `cells` that `stored` does not include.
export function subtractCells(cells, stored) {
  const entries = Object.entries(cells).map(([cellId, values]) => [cellId, values.filter((value) => !includesValue(stored[cellId] ?? [], value))]);
  return Object.fromEntries(entries.filter(([, values]) => values.length));
}
