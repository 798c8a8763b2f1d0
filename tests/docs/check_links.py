"""Lists the manual's links that lead nowhere, and exits 1 if there is one: check_links.py ROOT"""

import re
import sys
from pathlib import Path


def prose(page: Path) -> str:
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.M | re.S)


def anchors(page: Path) -> set[str]:
    headings = re.findall(r"^#+ (.*)", prose(page), flags=re.M)
    return {re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings}


def leads_somewhere(page: Path, link: str) -> bool:
    name, _, anchor = link.partition("#")
    target = page.parent / name if name else page
    return target.exists() and (not anchor or anchor in anchors(target))


root = Path(sys.argv[1])
pages = [root / "README.md", *root.glob("docs/*.md"), *root.glob("examples/*/*.md")]
links = [(p, link) for p in pages for link in re.findall(r"\]\(([^): ]+)\)", prose(p))]
broken = [(page, link) for page, link in links if not leads_somewhere(page, link)]
for page, link in broken:
    print(f"{page.relative_to(root)}: {link}")
sys.exit(1 if broken or not links else 0)
