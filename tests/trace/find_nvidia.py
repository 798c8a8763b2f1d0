"""Prints the folder of NVIDIA's compiler or of its Python bindings, installed first if need be."""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parent.parent / "gpu" / "corpus"))

import toolkit

if sys.argv[1] == "compiler":
    print(toolkit.compiler_folder())
else:
    # The wheel is built for one version of Python.
    wheel = f"cuda-bindings==13.0.3; python_version=='3.{sys.version_info.minor}'"
    print(toolkit.install((wheel, "cuda-pathfinder==1.3.1")))
