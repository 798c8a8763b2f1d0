#!/usr/bin/env python3
"""Compiles the rewriter's own test inputs, with the corpus's compilers and cache: compile.py FOLDER

FOLDER then holds kernels.sm_NN.cubin, and a tool's device functions in each of WAYS.
"""

import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
INCLUDE = HERE.parents[2] / "include"
sys.path.insert(0, str(HERE.parent / "corpus"))

import toolkit  # noqa: E402

import build as corpus  # noqa: E402

WAYS = {
    "device": ["-Xptxas", "-astoolspatch", "--keep-device-functions"],
    "relocatable": ["-rdc=true", "-maxrregcount=56"],
}


def device_code(tools: toolkit.Toolkit, arch: str, way: list[str]) -> Path:
    source = HERE / "device.cu"
    flags = [f"-arch=sm_{arch}", *way]
    command = [tools.programs["nvcc"], "-cubin", *flags, "-I", INCLUDE, source]
    key = (source.read_text(), (INCLUDE / "rtfit/gpu_device.h").read_text(), flags)
    return corpus.cached(".cubin", key, lambda out: corpus.run(*command, "-o", out))


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    folder = Path(sys.argv[1]).resolve()
    tools = corpus.prepare(folder)
    for arch in ("87", "90"):
        for name, way in WAYS.items():
            cubin = device_code(tools, arch, way)
            corpus.link(folder / f"{name}.sm_{arch}.cubin", cubin)
    for arch in ("75", "87", "90"):
        variant = corpus.Variant(HERE / "kernels.cu", "13", arch, "O3")
        cubin = corpus.assemble(tools, variant)
        corpus.link(folder / f"kernels.sm_{arch}.cubin", cubin)


if __name__ == "__main__":
    main()
