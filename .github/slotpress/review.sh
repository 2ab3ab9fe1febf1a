#!/usr/bin/env bash
# Checks a proposed change, and writes DIR/plan.md and DIR/preview.html: review.sh BASE DIR
# Only the check decides the result: a reviewer needs the plan most when something is wrong.
set -euo pipefail
base=$1
out=$2
mkdir -p "$out"

result=0
slotpress check --base "$base" || result=$?
slotpress plan --base "$base" --format markdown >"$out/plan.md" || true
slotpress preview --base "$base" --out "$out/preview.html" || true

[[ -s $out/plan.md ]] || echo "slotpress could not make a plan." >"$out/plan.md"
((result == 0)) || printf '\n**The check failed.** The log of the job says why.\n' >>"$out/plan.md"
exit "$result"
