"""The stated limits. docs/input.md lists them for users."""

MAX_HITS = 100_000  # in one result list
MAX_DOCUMENT_CHARS = 20_000  # read from one document; the rest is left out and counted
MAX_LIST_CHARS = 25_000_000  # past this, each hit of a list gets an equal share
MAX_DEPTH = 100  # of nested JSON
MAX_FILE_BYTES = 500 << 20
FIT_SAMPLE = 30_000  # documents that a space is learnt from
MAX_DIMENSIONS = 1024
MAX_GRAPH_HITS = 20_000  # for the `cliques` method, which compares all pairs
MAX_EDGES = 5_000_000  # in its graph
MAX_CATEGORY_EXAMPLES = 200  # of one category
MAX_FIELD_CATEGORIES = 200  # a field's values that become categories
