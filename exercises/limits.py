"""Upper limits on input sizes. Each is well above what a class solves by hand."""

MAX_INPUT_BYTES = 2_000_000
MAX_DEPTH = 32  # of JSON and TOML
MAX_POINTS = 200
MAX_DIMENSIONS = 10
MAX_NAME_LENGTH = 24
MAX_ATTRIBUTE_NAME_LENGTH = 40
MAX_MAGNITUDE = 1e9
MAX_CELLS = 25_000
MAX_STEPS = 1_300  # including those without cells
MAX_CELL_LENGTH = 2_000  # enough for a set of all the points
MAX_FORM_FIELDS = 2 * MAX_CELLS  # of a form with files
MAX_VARIANTS = 100_000
