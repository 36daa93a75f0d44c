#!/usr/bin/env bash
# Runs each fuzz target for that many seconds, two at a time. The format samples are the seeds.
set -euo pipefail
cd "$(dirname "$0")/../build/fuzz"

run_target() {
    mkdir -p "corpus/$2"
    if ! "bin/$2" -max_total_time="$1" -timeout=10 -malloc_limit_mb=256 "corpus/$2" ../../tests/formats 2>"$2.log"; then
        tail -n 60 "$2.log"
        return 1
    fi
    echo "$2: $(tail -n 1 "$2.log")"
}
export -f run_target
find bin -name 'fuzz_*' -printf '%f\n' | sort | xargs -P 2 -n 1 bash -c 'run_target "$@"' - "$1"
