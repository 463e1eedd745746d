"""The same targets, guided by coverage.

python -m tests.fuzz.run_atheris NAME -max_total_time=600
"""

import sys

import atheris

with atheris.instrument_imports(include=["supafone_sidecar", "supafone_adapters"]):
    from tests.fuzz.targets import NATIVE, TARGETS, NativeFile

    for runtime, _ in NATIVE:
        NativeFile(runtime, "so that its adapter is imported here")

atheris.Setup([sys.argv[0], "-max_len=96", *sys.argv[2:]], TARGETS[sys.argv[1]])
atheris.Fuzz()
