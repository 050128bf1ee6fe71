#!/usr/bin/env python3
"""Makes one edit in each proved rule of Go's or Cranelift's files, and audits the mutants that are still proved.

Usage: rules.py FOLDPROOF SEED FILE...
"""

import json
import random
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

SIBLINGS: list[list[str]] = [
    ["Add", "Sub", "Mul", "And", "Or", "Xor"],
    ["Eq", "Neq", "Less", "Leq"],
    ["Lsh", "Rsh"],
    ["Neg", "Com"],
    ["SignExt", "ZeroExt"],
    ["ADD", "SUB", "AND", "OR", "XOR"],
    ["SLL", "SRL", "SRA"],
    ["iadd", "isub", "imul", "band", "bor", "bxor"],
    ["eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"],
    ["ishl", "ushr", "sshr", "rotl", "rotr"],
    ["umin", "umax", "smin", "smax"],
    ["ineg", "bnot", "iabs"],
    ["uextend", "sextend"],
    ["true", "false"],
    ["x", "y", "z"],
    ["c", "d"],
    ["==", "!="],
    ["<=", ">="],
]
# A name stops before its width, so that `Add32` becomes `Sub32`.
TOKEN: re.Pattern[str] = re.compile(r"//.*|;;.*|(?<![\w$.])(?:[A-Za-z_]+|\d+\b)|[=!<>]=")


def verify(foldproof: str, files: list[Path], *flags: str) -> list[dict[str, Any]]:
    command = [foldproof, "verify", "--format", "json", "--timeout", "0.5", *flags, *map(str, files)]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout)["results"]


def replacements(token: str, rule: str) -> list[str]:
    if token.isdigit():
        return [str(int(token) + 1), str(abs(int(token) - 1))]
    others = [other for group in SIBLINGS if token in group for other in group if other != token]
    return [other for other in others if len(other) > 1 or re.search(rf"\b{other}\b", rule)]


def mutated(rule: str, chance: random.Random) -> str:
    edits = [(token, new) for token in TOKEN.finditer(rule) for new in replacements(token[0], rule)]
    if not edits:
        return rule
    token, new = chance.choice(edits)
    return rule[: token.start()] + new + rule[token.end() :]


def mutate_file(file: Path, results: list[dict[str, Any]], chance: random.Random) -> set[tuple[str, int]]:
    """Returns the places of the mutants. No edit moves a line."""
    lines = file.read_text().splitlines(keepends=True)
    own = [result for result in results if result["file"] == str(file)]
    ends = [result["line"] - 1 for result in own[1:]] + [len(lines)]
    places: set[tuple[str, int]] = set()
    for result, end in zip(own, ends):
        start = result["line"] - 1
        # A blank line ends the rule, and what follows may be a helper that other rules use.
        rule, gap, rest = "".join(lines[start:end]).partition("\n\n")
        mutant = mutated(rule, chance)
        if result["verdict"] == "proved" and mutant != rule:
            lines[start:end] = (mutant + gap + rest).splitlines(keepends=True)
            places.add((str(file), result["line"]))
    file.write_text("".join(lines))
    return places


def main(foldproof: str, seed: str, *names: str) -> int:
    originals = [Path(name).resolve() for name in names]
    # Cranelift's preludes are one folder up.
    root = originals[0].parents[1 if originals[0].suffix == ".isle" else 0]
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(shutil.copytree(root, Path(scratch) / "rules"))
        files = [copy / original.relative_to(root) for original in originals]
        results, chance = verify(foldproof, files), random.Random(seed)
        places = {place for file in files for place in mutate_file(file, results, chance)}
        mutants = [it for it in verify(foldproof, files, "--audit") if (it["file"], it["line"]) in places]
    disputed = [it for it in mutants if any(finding["check"] == "audit" for finding in it["findings"])]
    for mutant in disputed:
        print(f"{Path(mutant['file']).name}:{mutant['line']}: {mutant['reason']}")
    runs = [mutant["audit"]["runs_agreed"] for mutant in mutants if mutant["verdict"] == "proved"]
    print(f"{len(mutants)} mutants: {dict(Counter(mutant['verdict'] for mutant in mutants))}")
    print(f"{sum(runs)} runs of the proved agree, {runs.count(0)} of them had no run, {len(disputed)} are disputed")
    return 1 if disputed or not mutants else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
