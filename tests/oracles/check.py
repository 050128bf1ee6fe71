#!/usr/bin/env python3
"""Checks foldproof's definitions of a compiler's operations against that compiler's own code.

An oracle prints rules that have no inputs, one a line. Each ends with a comment that gives the verdict that it must
have and the operation that it tests.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
RULES_IN_A_FILE = 200
SHOWN_FOR_AN_OPERATION = 3


@dataclass(frozen=True)
class Claim:
    rule: str
    verdict: str
    operation: str


def output_of(*command: str | Path, folder: Path) -> str:
    return subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE, text=True).stdout


def claims_in(text: str, comment: str) -> list[Claim]:
    lines = (line.rpartition(comment) for line in text.splitlines())
    return [Claim(rule.strip(), *note.split(maxsplit=1)) for rule, _, note in lines]


def ask_go(scratch: Path, seed: int) -> list[Claim]:
    program = shutil.copytree(HERE / "go", scratch / "program")
    (program / "borrowed.go").write_text(output_of("go", "run", "borrow/main.go", folder=program))
    return claims_in(output_of("go", "run", *program.glob("*.go"), str(seed), folder=program), "//")


def ask_cranelift(scratch: Path, seed: int) -> list[Claim]:
    shutil.copy(HERE / "cranelift" / "foldproof-cranelift.opt", scratch)
    return claims_in(output_of("cargo", "run", "--quiet", "--", str(seed), folder=HERE / "cranelift"), ";;")


ORACLES = {"go": (ask_go, "rules"), "cranelift": (ask_cranelift, "isle")}


def disagreements(foldproof: str, claims: list[Claim], scratch: Path, extension: str) -> list[tuple[Claim, str]]:
    files = {}
    for start in range(0, len(claims), RULES_IN_A_FILE):
        name = f"{start}.{extension}"
        files[name] = claims[start : start + RULES_IN_A_FILE]
        (scratch / name).write_text("".join(f"{claim.rule}\n" for claim in files[name]))
    # Half of the rules are wrong on purpose, so the exit status says nothing.
    run = subprocess.run([foldproof, "verify", *files, "--format", "json"], cwd=scratch, stdout=subprocess.PIPE)
    results = {(result["file"], result["line"]): result for result in json.loads(run.stdout)["results"]}
    found = []
    for name, own in files.items():
        for line, claim in enumerate(own, 1):
            result = results.get((name, line), {"verdict": "missing", "reason": None})
            if result["verdict"] != claim.verdict:
                found.append((claim, f"{result['verdict']} ({result['reason']})"))
    return found


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("compiler", choices=ORACLES)
    parser.add_argument("foldproof", help="the path of the binary")
    parser.add_argument("--seed", type=int, default=1, help="for the random operands")
    args = parser.parse_args()
    ask, extension = ORACLES[args.compiler]
    with tempfile.TemporaryDirectory() as folder:
        claims = ask(Path(folder), args.seed)
        found = disagreements(str(Path(args.foldproof).resolve()), claims, Path(folder), extension)
    counts: Counter[str] = Counter()
    for claim, got in found:
        counts[claim.operation] += 1
        if counts[claim.operation] <= SHOWN_FOR_AN_OPERATION:
            print(f"{claim.rule}\n  should be {claim.verdict}, but is {got}")
    for operation, count in counts.items():
        print(f"{operation}: {count} disagreements")
    operations = len({claim.operation for claim in claims})
    verdicts = ", ".join(f"{count} {verdict}" for verdict, count in Counter(it.verdict for it in claims).items())
    print(f"{operations} operations, {len(claims)} rules (to be {verdicts}), {len(found)} disagreements")
    return 1 if found or not claims else 0


if __name__ == "__main__":
    sys.exit(main())
