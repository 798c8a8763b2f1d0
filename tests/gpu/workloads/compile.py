#!/usr/bin/env python3
"""Compiles the test kernels with the corpus's compilers and cache: compile.py FOLDER

FOLDER then holds all.ptx, all.fatbin, ptxas, fatbinary, and
all.cudaNN.sm_NN.LEVEL.cubin for each variant.
"""

import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent / "corpus"))

import build as corpus  # noqa: E402

VARIANTS = [
    "13 87 O3",
    "13 90 O3",
    "13 80 O3",
    "12 87 O3",
    "12 90 O3",
    "13 87 O0",
    "13 90 O0",
]


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    folder = Path(sys.argv[1]).resolve()
    tools = corpus.prepare(folder)
    variants = [corpus.Variant(HERE / "kernels/all.cu", *v.split()) for v in VARIANTS]
    cubins = [
        corpus.link(folder / f"{variant.name}.cubin", corpus.assemble(tools, variant))
        for variant in variants
    ]
    corpus.link(folder / "all.ptx", corpus.compile_to_ptx(tools, variants[0]))
    corpus.link(folder / "ptxas", tools.programs["ptxas-13"])
    corpus.link(folder / "fatbinary", tools.programs["fatbinary"])
    corpus.run(
        tools.programs["fatbinary"],
        "--64",
        "--compress-all",
        f"--create={folder / 'all.fatbin'}",
        f"--image3=kind=elf,sm=87,file={cubins[0]}",
        f"--image3=kind=elf,sm=90,file={cubins[1]}",
    )


if __name__ == "__main__":
    main()
