#!/bin/sh
# Builds one function into a program, and runs it. It needs clang, lld and, on another machine than MACHINE, QEMU.
set -e
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"
FILES
"$(command -v clang-22 || echo clang)" --target=MACHINE-linux-gnu -ffreestanding -fno-pic -nostdlib -static \
    -fuse-ld=lld function.s main.c enter.S -o program
if [ "$(uname -m)" = MACHINE ]; then
    ./program
elif qemu-MACHINE -cpu help | grep -qw max; then
    qemu-MACHINE -cpu max ./program
else
    qemu-MACHINE ./program
fi
