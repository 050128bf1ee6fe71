#!/bin/sh
# Builds one function into a program, and runs it. It needs clang, lld and, on another machine than MACHINE, QEMU.
set -e
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"
FILES
"$(command -v clang-22 || echo clang)" --target=MACHINE-linux-gnu -ffreestanding -fno-pic -nostdlib -static \
    -fuse-ld=lld function.s main.c enter.S -o program
# A function that returns to the wrong address may never end.
if [ "$(uname -m)" = MACHINE ]; then
    timeout 20 ./program
elif qemu-MACHINE -cpu help | grep -qw max; then
    timeout 20 qemu-MACHINE -cpu max ./program
else
    timeout 20 qemu-MACHINE ./program
fi
