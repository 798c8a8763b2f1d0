#!/usr/bin/env python3
"""Asks nvdisasm about the corpus: reference.py CORPUS_FOLDER OUTPUT_FOLDER

That takes minutes, so it asks about a sample unless RTFIT_WHOLE_CORPUS is set.

Beside a link to each cubin it leaves two links into the corpus's cache. Each file has a line
"F NAME" for each function, and then these, in hexadecimal:

    NAME.blocks   from -cfg: START END SUCCESSOR... for each basic block that can be reached
    NAME.live     from -plr: OFFSET, then two sets for each instruction: what is live before it,
                  and across it. A set is four masks: R, P, UR and UP.
"""

import os
import re
import struct
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "corpus"))
import build  # noqa: E402

SAMPLE = [
    "control.cuda12.sm_80.O0",
    "control.cuda12.sm_87.O3",
    "control.cuda12.sm_90.G",
    "control.cuda13.sm_87.G",
    "control.cuda13.sm_90.O3",
    "cub.cuda12.sm_87.O3",
    "cutlass.cuda13.sm_87.O3",
    "cutlass_hopper.cuda13.sm_90a.O3",
    "hopper.cuda12.sm_90a.O3",
    "memory.cuda13.sm_89.O3",
    "perception.cuda12.sm_87.O3",
    "rare.cuda13.sm_90.O3",
    "real.cuda13.sm_87.O3",
    "tensor.cuda12.sm_90.O3",
    "texture.cuda13.sm_86.O3",
    "warp.cuda12.sm_87.O3",
    "warp.cuda13.sm_90.O3",
]
FILES = ["GPR", "PRED", "UGPR", "UPRED"]
NODE = re.compile(r'^"([^"]*)"\n\[label="\{(.*)\}"\]$', re.M)
EDGE = re.compile(r'^"([^"]*)":(\w+):\w -> "([^"]*)"', re.M)
OFFSET = re.compile(r"(?:>|\\l)([0-9a-f]{4,}):\\ ")


def split_node(label):
    """A node is a run of basic blocks, each of which begins at a port <entry> or <exitpostN>."""
    blocks = []
    for field in re.split(r"(?<!\\)\|", label):
        port = re.match(r"<(\w+)>", field)[1]
        offsets = [int(text, 16) for text in OFFSET.findall(field)]
        follows_exit = blocks and re.fullmatch(r"exit\d+", blocks[-1]["ports"][-1])
        if not blocks or follows_exit:
            blocks.append({"ports": [], "offsets": [], "successors": set()})
        blocks[-1]["ports"].append(port)
        blocks[-1]["offsets"] += offsets
    for block, following in zip(blocks, blocks[1:]):
        block["successors"].add(following["offsets"][0])
    return blocks


def blocks_of(graph):
    nodes, section_of, section = {}, {}, None
    for name, label in NODE.findall(graph):
        if opening := re.search(
            r"\\l\.text\.([^:]*):\\l|<entry>\.text\.([^:]*):\\l", label
        ):
            section = opening[1] or opening[2]
        nodes[name], section_of[name] = split_node(label), section
    for source, port, target in EDGE.findall(graph):
        if section_of.get(target) == section_of[source]:
            block = next(block for block in nodes[source] if port in block["ports"])
            block["successors"].add(nodes[target][0]["offsets"][0])
    lines, section = [], None
    for name, blocks in nodes.items():
        if section_of[name] != section:
            section = section_of[name]
            lines.append(f"F {section}")
        for block in blocks:
            numbers = [
                block["offsets"][0],
                block["offsets"][-1] + 16,
                *sorted(block["successors"]),
            ]
            lines.append(" ".join(f"{number:x}" for number in numbers))
    return "\n".join(lines) + "\n"


def bits_for(marks):
    return str.maketrans({mark: "1" if mark in marks else "0" for mark in " :^vx"})


# ':' is live across the instruction, 'v' read, '^' written and 'x' both.
SETS = [bits_for(":vx"), bits_for(":")]


def live_of(listing):
    lines, columns = [], {}
    for line in listing.splitlines():
        text, _, table = line.rpartition("// |")
        cells = table.split("|")[:-1]
        if section := re.match(r"\s*\.section\s+\.text\.([^,]*)", line):
            lines.append(f"F {section[1]}")
        elif cells and cells[0].strip() in FILES:
            names = [cell.strip() for cell in cells]
        elif cells and "#" in table:
            columns = {
                name: (i, cells[i].index("#") + 2) for i, name in enumerate(names)
            }
        elif cells and (offset := re.match(r"\s*/\*([0-9a-f]{4,})\*/", text)):
            marks = [
                cells[columns[f][0]][columns[f][1] :] if f in columns else ""
                for f in FILES
            ]
            masks = [
                int("0" + m.translate(bits)[::-1], 2) for bits in SETS for m in marks
            ]
            lines.append(" ".join([offset[1], *(f"{mask:x}" for mask in masks)]))
    return "\n".join(lines) + "\n"


def as_abi_8(image):
    """nvdisasm 13 does not analyse CUDA 12's cubins, which differ from its own in their header."""
    image = bytearray(image)
    if image[8] == 7:
        (flags,) = struct.unpack_from("<I", image, 48)
        image[7:9] = b"\x41\x08"
        struct.pack_into("<I", image, 20, 1)
        struct.pack_into(
            "<I", image, 48, 0x6000004 | (flags & 0xFF) << 8 | (flags & 0x800) >> 8
        )
    return image


def ask(nvdisasm, cubin, folder, suffix, options, condense):
    def make(out):
        with tempfile.NamedTemporaryFile(suffix=".cubin") as copy:
            Path(copy.name).write_bytes(as_abi_8(cubin.read_bytes()))
            out.write_text(condense(build.run(nvdisasm, *options, copy.name)))

    answer = build.cached(
        suffix, (cubin.resolve().name, Path(__file__).read_text()), make
    )
    build.link(folder / cubin.with_suffix(suffix).name, answer)


def main():
    corpus, folder = Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve()
    folder.mkdir(parents=True, exist_ok=True)
    for stale in folder.glob("*.cuda*"):
        stale.unlink()
    if os.environ.get("RTFIT_WHOLE_CORPUS"):
        cubins = list(corpus.glob("*.cubin"))
    else:
        cubins = [corpus / f"{name}.cubin" for name in SAMPLE]
    for cubin in cubins:
        build.link(folder / cubin.name, cubin.resolve())
    questions = [
        (".blocks", ["-cfg", "-poff"], blocks_of),
        (".live", ["-c", "-plr", "-lrm", "narrow"], live_of),
    ]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        jobs = [
            pool.submit(ask, corpus / "bin/nvdisasm", cubin, folder, *question)
            for cubin in sorted(cubins)
            for question in questions
        ]
    for job in jobs:
        job.result()


if __name__ == "__main__":
    main()
