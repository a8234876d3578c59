"""Writes the cffi binding's C source to the path given. The build compiles it."""

import re
import sys
from pathlib import Path

from cffi import FFI

header = Path(__file__).with_name("pseudo_cliques.h")
builder = FFI()
builder.cdef(re.sub(r"(?m)^#.*", "", header.read_text()))
builder.set_source("unbury._kernel", f'#include "{header.name}"')
builder.emit_c_code(sys.argv[1])
