"""Finds NVIDIA's compilers and disassemblers, and installs the missing ones from NVIDIA's wheels.

The versions are pinned, because the tests compare text with what these tools print.
"""

import hashlib
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "rtfit"

NVCC_VERSION = "13.0.88"
NVCC = (
    f"nvidia-cuda-nvcc=={NVCC_VERSION}",
    f"nvidia-nvvm=={NVCC_VERSION}",
    f"nvidia-cuda-crt=={NVCC_VERSION}",
    "nvidia-cuda-runtime==13.0.96",
    "nvidia-cuda-cccl==13.0.85",
)
DISASSEMBLERS = ("nvidia-cuda-nvdisasm==13.4.92", "nvidia-cuda-cuobjdump==13.4.92")
PTXAS_12 = ("nvidia-cuda-nvcc-cu12==12.6.85",)  # JetPack 6 has CUDA 12.6.
CUTLASS = ("nvidia-cutlass==4.2.0.0",)
VERSIONS = NVCC + DISASSEMBLERS + PTXAS_12 + CUTLASS


@dataclass(frozen=True)
class Toolkit:
    programs: dict[str, Path]
    cutlass_include: Path


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:20]


def install(wheels: tuple[str, ...]) -> Path:
    """Returns the folder that holds these wheels, which appears only once it is complete."""
    folder = CACHE / "toolkit" / digest(wheels)
    if not folder.exists():
        print(f"installing {', '.join(wheels)} in {folder}", file=sys.stderr)
        partial = folder.with_suffix(".partial")
        shutil.rmtree(partial, ignore_errors=True)
        pip = [
            sys.executable,
            "-m",
            "pip",
            "install",
            "--quiet",
            "--no-deps",
            "--no-compile",
        ]
        subprocess.run([*pip, "--target", str(partial), *wheels], check=True)
        partial.rename(folder)
    return folder


def compiler_folder() -> Path:
    nvcc = shutil.which("nvcc")
    if nvcc and f"V{NVCC_VERSION}" in subprocess.check_output(
        [nvcc, "--version"], text=True
    ):
        return Path(nvcc).resolve().parent
    return install(NVCC) / "nvidia/cu13/bin"


def find() -> Toolkit:
    compilers = compiler_folder()
    disassemblers = install(DISASSEMBLERS) / "nvidia/cu13/bin"
    programs = {
        "nvcc": compilers / "nvcc",
        "fatbinary": compilers / "fatbinary",
        "ptxas-13": compilers / "ptxas",
        "ptxas-12": install(PTXAS_12) / "nvidia/cuda_nvcc/bin/ptxas",
        "nvdisasm": disassemblers / "nvdisasm",
        "cuobjdump": disassemblers / "cuobjdump",
    }
    return Toolkit(programs, install(CUTLASS) / "cutlass_library/source/include")
