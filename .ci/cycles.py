"""Fail if any files import each other in a circle. Imports for types alone count too."""

import graphlib
import sys

import grimp

graph = grimp.build_graph("supafone_sidecar", "supafone_adapters", cache_dir=None)
imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
try:
    graphlib.TopologicalSorter(imports).prepare()
except graphlib.CycleError as error:
    sys.exit("An import cycle:\n  " + "\n  imports ".join(reversed(error.args[1])))
print(f"No import cycles in {len(imports)} files.")
