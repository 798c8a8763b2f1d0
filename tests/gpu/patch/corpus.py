#!/usr/bin/env python3
"""Patches the corpus for sm_87 and sm_90 with every shipped tool: corpus.py BUILD [--all] [TOOL...]

Each tool must patch 99% of the kernels, which includes passing the checker, and give a reason for
the rest. nvdisasm must read the result without a complaint. It is slow, so unless --all is given
it reads only the cubins of SAMPLE.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

# Between them they have calls, jump tables, relocations, collectives, copies and barriers.
SAMPLE = ("control.cuda12.sm_87.O3", "hopper.cuda13.sm_90a.O3")
# What it also says of every unpatched cubin of CUDA 12's.
OLD_FORMAT = ("switching to Old format", "disabled due to previous warnings")


def complaint_of_nvdisasm(build: Path, cubin: Path) -> str:
    command = [build / "corpus/bin/nvdisasm", cubin]
    run = subprocess.run(command, capture_output=True, text=True)
    lines = [line for line in run.stderr.splitlines() if not line.endswith(OLD_FORMAT)]
    lines += re.findall(r"INVALID\w*|\?\?\?\w*", run.stdout)[:1]
    if run.returncode != 0:
        lines.append(f"status {run.returncode}")
    return "\n".join(lines)


def patch(build: Path, tool: str, cubin: Path, disassemble: bool) -> dict:
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder) / "patched.cubin"
        command = [build / "rtfit", "gpu", "patch", cubin, "--tool", tool, "-o", out]
        run = subprocess.run([*command, "--json"], capture_output=True, text=True)
        if run.returncode not in (0, 1):
            sys.exit(f"{tool} fails on {cubin.name}: {run.stderr}")
        if disassemble:
            if complaint := complaint_of_nvdisasm(build, out):
                sys.exit(f"nvdisasm rejects {cubin.name} under {tool}: {complaint}")
    return json.loads(run.stdout)


def try_tool(build: Path, tool: str, cubins: list[Path], read_all: bool) -> bool:
    def work(cubin: Path) -> dict:
        return patch(build, tool, cubin, read_all or cubin.stem in SAMPLE)

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(work, cubins))
    patched = sum(result["patched_kernels"] for result in results)
    kernels = patched + sum(result["refused_kernels"] for result in results)
    probes = sum(result["probes"] for result in results)
    reasons = [
        (cubin.stem, function["name"][:40], function["reason"])
        for cubin, result in zip(cubins, results)
        for function in result["functions"]
        if function["kernel"] and not function["patched"]
    ]
    print(f"{tool}: {patched} of {kernels} kernels, {probes} probes", flush=True)
    for reason in reasons:
        print("   ", ": ".join(reason))
    return patched >= 0.99 * kernels and probes > 0 and all(r[2] for r in reasons)


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    build = Path(sys.argv[1]).resolve()
    shipped = sorted(tool.stem for tool in build.glob("lib/rtfit/gpu-tools/*.so"))
    tools = [word for word in sys.argv[2:] if word != "--all"] or shipped
    cubins = sorted(
        cubin
        for cubin in (build / "corpus").rglob("*.cubin")
        if re.search(r"\.sm_(87|90)", cubin.name)
    )
    if not tools or not set(SAMPLE) <= {cubin.stem for cubin in cubins}:
        sys.exit("the tools or the corpus are not built")
    passed = [try_tool(build, tool, cubins, "--all" in sys.argv) for tool in tools]
    sys.exit(0 if all(passed) else 1)


if __name__ == "__main__":
    main()
