#!/usr/bin/env python3
"""Compiles the corpus: build.py FOLDER [SOURCE_NAME... | --tools-only]

FOLDER then holds links into a cache that is keyed by content and shared between checkouts:

    SOURCE.cudaNN.sm_NN.LEVEL.cubin    the corpus; LEVEL is O3 (with line tables), O1, O0 or G
    SOURCE.cudaNN.sm_NN.LEVEL.sass     what `cuobjdump -sass` prints for it
    held-out/                          the same, for kernels that the table was not written from
    bin/                               nvcc, fatbinary, ptxas-12, ptxas-13, nvdisasm and cuobjdump

CUDA 12's wheels have no C++ front end, so its ptxas, which chooses every instruction and writes
the cubin, is given the PTX of CUDA 13's.
"""

import fcntl
import os
import re
import shlex
import subprocess
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import toolkit

HERE = Path(__file__).resolve().parent
OBJECTS = toolkit.CACHE / "corpus"
NEWEST_PTX_OF_CUDA_12 = ".version 8.5"

# Each is a list of "CUDA release, architecture, level".
MAIN = ["13 87 O3", "13 90 O3"]
JETSON = [*MAIN, "12 87 O3"]
BOTH_RELEASES = [*JETSON, "12 90 O3"]
EVERY_CHIP = [*BOTH_RELEASES, "13 80 O3", "13 86 O3", "13 89 O3"]
HOPPER = ["13 90a O3", "12 90a O3"]
VARIANTS = {
    "kernels/integer": [*EVERY_CHIP, "13 87 G", "13 90 O1"],
    "kernels/real": [*EVERY_CHIP, "12 90 G", "12 87 O1"],
    "kernels/half": [*EVERY_CHIP, "13 87 G", "13 90 O1"],
    "kernels/memory": [*EVERY_CHIP, "13 87 G", "12 90 G", "12 87 O1"],
    "kernels/warp": [*EVERY_CHIP, "13 87 G", "12 90 G", "13 90 O1"],
    "kernels/control": [*EVERY_CHIP, "12 87 G", "13 87 G", "12 90 G", "13 90 G"]
    + ["12 87 O1", "13 90 O1", "12 80 O0", "13 90 O0"],
    "kernels/texture": [*EVERY_CHIP, "12 90 G"],
    "kernels/tensor": [*EVERY_CHIP, "13 87 G", "12 90 G"],
    "kernels/rare": [*EVERY_CHIP, "13 90 O0"],
    "kernels/perception": BOTH_RELEASES,
    "kernels/hopper": [*HOPPER, "13 90a G"],
    "kernels/cub": BOTH_RELEASES,
    "kernels/cub_segmented": MAIN,
    "kernels/thrust": JETSON,
    "kernels/cutlass": [*JETSON, "13 80 O3"],
    "kernels/cutlass_convolution": MAIN,
    "kernels/cutlass_hopper": HOPPER,
    "held_out/robot": [*EVERY_CHIP, "13 87 G", "12 90 G"],
    "held_out/thrust_sets": JETSON,
    "held_out/cutlass_mixed": JETSON,
}


@dataclass(frozen=True)
class Variant:
    source: Path
    cuda: str
    arch: str
    level: str

    @property
    def name(self) -> str:
        return f"{self.source.stem}.cuda{self.cuda}.sm_{self.arch}.{self.level}"


def cached(suffix: str, key: object, make: Callable[[Path], object]) -> Path:
    """Returns the file for this key, made at most once however many builders are running."""
    path = OBJECTS / (toolkit.digest(toolkit.VERSIONS, key) + suffix)
    with open(f"{path}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not path.exists():
            partial = path.with_suffix(".partial" + suffix)
            make(partial)
            partial.rename(path)
    return path


def run(*command: object) -> str:
    words = [str(word) for word in command]
    result = subprocess.run(
        words, cwd=HERE, capture_output=True, text=True, check=False
    )
    if result.returncode != 0:
        sys.exit(f"{shlex.join(words)} failed:\n{result.stderr}")
    return result.stdout


def compile_to_ptx(tools: toolkit.Toolkit, variant: Variant) -> Path:
    # The front end is the slow half, so chips with the same PTX features share its output.
    virtual = "80" if variant.arch == "87" else variant.arch
    flags = [f"-arch=compute_{virtual}", "-std=c++17", "--expt-relaxed-constexpr", "-w"]
    flags += ["-G"] if variant.level == "G" else ["-lineinfo"]
    text = variant.source.read_text()
    headers = [
        (variant.source.parent / h).read_text()
        for h in re.findall('include "(.*)"', text)
    ]
    command = [
        tools.programs["nvcc"],
        "-ptx",
        *flags,
        "-I",
        tools.cutlass_include,
        variant.source,
    ]
    return cached(".ptx", (text, headers, flags), lambda out: run(*command, "-o", out))


def for_cuda_12(ptx: Path) -> Path:
    def relabel(out: Path) -> None:
        out.write_text(
            re.sub(r"\.version \S+", NEWEST_PTX_OF_CUDA_12, ptx.read_text(), count=1)
        )

    return cached(".ptx", (ptx.name, NEWEST_PTX_OF_CUDA_12), relabel)


def assemble(tools: toolkit.Toolkit, variant: Variant) -> Path:
    ptx = compile_to_ptx(tools, variant)
    if variant.cuda == "12":
        ptx = for_cuda_12(ptx)
    flags = [f"-arch=sm_{variant.arch}"]
    if variant.level == "G":
        flags += ["-g", "--dont-merge-basicblocks", "--return-at-end"]
    else:
        flags += [f"-{variant.level}", "-lineinfo"]
    command = [tools.programs[f"ptxas-{variant.cuda}"], *flags, ptx]
    return cached(".cubin", (ptx.name, flags), lambda out: run(*command, "-o", out))


def build(tools: toolkit.Toolkit, variant: Variant, folder: Path) -> list[Path]:
    cubin = assemble(tools, variant)
    command = [tools.programs["cuobjdump"], "-sass", cubin]
    listing = cached(".sass", cubin.name, lambda out: out.write_text(run(*command)))
    if variant.source.parent.name == "held_out":
        folder /= "held-out"
    return [
        link(folder / (variant.name + file.suffix), file) for file in (cubin, listing)
    ]


def link(path: Path, target: Path) -> Path:
    if not path.is_symlink() or path.readlink() != target:
        path.unlink(missing_ok=True)
        path.symlink_to(target)
    return path


def write_launchers(tools: toolkit.Toolkit, folder: Path) -> None:
    """Scripts, not links, because nvcc finds its parts beside the path that it was started by."""
    for name, program in tools.programs.items():
        (folder / name).write_text(
            f'#!/bin/sh\nexec {shlex.quote(str(program))} "$@"\n'
        )
        (folder / name).chmod(0o755)


def variants(names: list[str]) -> Iterator[Variant]:
    for source, specifications in VARIANTS.items():
        if not names or Path(source).name in names:
            for specification in specifications:
                yield Variant(HERE / f"{source}.cu", *specification.split())


def prepare(*folders: Path) -> toolkit.Toolkit:
    """Makes the cache and these folders, and finds the tools, one builder at a time."""
    for path in (OBJECTS, *folders):
        path.mkdir(parents=True, exist_ok=True)
    with open(toolkit.CACHE / "toolkit.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        return toolkit.find()


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    folder, names = Path(sys.argv[1]).resolve(), sys.argv[2:]
    if (
        unknown := set(names)
        - {"--tools-only"}
        - {Path(source).name for source in VARIANTS}
    ):
        sys.exit(f"no such source in the corpus: {', '.join(sorted(unknown))}")
    tools = prepare(folder / "bin", folder / "held-out")
    os.environ["NVDISASM_PATH"] = str(tools.programs["nvdisasm"].parent)
    write_launchers(tools, folder / "bin")
    # Neighbours in this order come from different sources, so they seldom wait for the same PTX.
    work = sorted(variants(names), key=lambda v: (v.cuda, v.level, v.arch))
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        built = {
            file
            for files in pool.map(lambda v: build(tools, v, folder), work)
            for file in files
        }
    if not names:
        for stale in set(folder.rglob("*.cuda1?.sm_*")) - built:
            stale.unlink()


if __name__ == "__main__":
    main()
