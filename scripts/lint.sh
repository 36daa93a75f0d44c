#!/usr/bin/env bash
# Checks the format and runs the linters. With --fix, applies the formatters instead.
set -euo pipefail
cd "$(dirname "$0")/.."
mapfile -t sources < <(find src include tests bench examples -name '*.[ch]pp')

if [ "${1:-}" = --fix ]; then
    clang-format -i "${sources[@]}"
    ruff format --quiet
    ruff check --quiet --fix
    exit
fi

clang-format --dry-run --Werror "${sources[@]}"
ruff format --check --quiet
ruff check --quiet
mypy

# A module is one translation unit, so .clang-tidy reports on the files that it includes. The example, the fuzz
# targets and the programs for other releases are built apart, so their flags are given here.
grep -o '"file": "[^"]*"' build/package/compile_commands.json | cut -d '"' -f 4 |
    xargs -P 2 -n 1 clang-tidy --quiet --config-file=.clang-tidy -p build/package 2> >(grep -v 'warnings* generated' >&2)
openvino=$(python -c 'import openvino; print(openvino.__path__[0])')
printf '%s\n' examples/round_trip/*.cpp tests/fuzz/*.cpp tests/releases/programs/*.cpp |
    xargs -P 2 -I {} clang-tidy --quiet {} -- -std=c++20 -Isrc -Iinclude -isystem "$openvino/include" \
        -DOPENNPU_PLUGINS_XML='""' 2> >(grep -v 'warnings* generated' >&2)
clang-tidy --quiet src/intel_compiler/server/windows_main.cpp -- -std=c++20 -Isrc --target=x86_64-w64-mingw32 \
    $(x86_64-w64-mingw32-g++ -xc++ -E -v /dev/null 2>&1 | sed -n 's|^ \(.*/c++.*\)|-isystem \1|p' | grep -v cc1plus) \
    2> >(grep -v 'warnings* generated' >&2)
