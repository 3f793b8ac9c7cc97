"""Time Casebook and dkpro-cassis on one folder of XMI, and check that they read the same spans.

    pip install dkpro-cassis
    python bench/cassis/compare.py ./casebook ../shared/data/e3c/it/layer1

E3C ships no type system, so both use the one that Casebook writes. Casebook is
timed as a whole process. cassis is timed on reading alone, without the start of
Python, its imports or the type system. It prints wall and CPU seconds as a line of
JSON, which bench/speed makes a table of.
"""

import json
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from importlib.metadata import version
from pathlib import Path

import cassis

RUNS = 5


def timed(work, who):
    """Return the median wall and CPU time of work, in seconds."""
    walls, cpus = [], []
    for _ in range(RUNS):
        before, start = resource.getrusage(who), time.perf_counter()
        work()
        walls.append(time.perf_counter() - start)
        after = resource.getrusage(who)
        cpus.append(after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)
    return statistics.median(walls), statistics.median(cpus)


def check_spans(notes, paths, types):
    """Fail unless cassis finds each of Casebook's spans with the same label and text."""
    for note, path in zip(notes, paths, strict=True):
        cas = cassis.load_cas_from_xmi(path, typesystem=types)
        found = {
            (a.type.short_name, a.get_covered_text())
            for a in cas.select_all_annotations()
        }
        for span in note.get("spans", []):
            if (span["label"], note["text"][span["start"] : span["end"]]) not in found:
                sys.exit(f"{path}: cassis lacks span {span['id']}")


def main():
    binary, folder = sys.argv[1:]

    def casebook(*args):
        return subprocess.run([binary, *args], check=True, capture_output=True).stdout

    paths = sorted(Path(folder).glob("*.xm[il]"))
    notes = [json.loads(line) for line in casebook("convert", folder).splitlines()]
    with tempfile.TemporaryDirectory() as temp:
        written = Path(temp, "xmi")
        casebook("convert", folder, "--to", "xmi", "-o", str(written))
        types = cassis.load_typesystem(written / "TypeSystem.xml")
        check_spans(notes, paths, types)
        check_spans(notes, sorted(written.glob("*.xmi")), types)

    ours = timed(lambda: casebook("stats", folder), resource.RUSAGE_CHILDREN)
    theirs = timed(
        lambda: [cassis.load_cas_from_xmi(path, typesystem=types) for path in paths],
        resource.RUSAGE_SELF,
    )
    work, peer = f"`stats`, {len(paths)} XMI files", f"dkpro-cassis {version('dkpro-cassis')}: loading only"
    print(json.dumps({"work": work, "peer": peer, "ours": ours, "theirs": theirs}))


if __name__ == "__main__":
    main()
