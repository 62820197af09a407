#!/usr/bin/env bash
# Usage: on-emulator.sh PACKAGE [--set KEY=VALUE]...
# Runs every step even if an earlier one fails, so that one job shows all that is wrong.
set -uo pipefail
mkdir -p results
status=0

python -m tapwalk doctor "$@" | tee results/doctor.txt || status=1

# A stock app may hold no permission, and a busy emulator may be too slow for a double tap.
python -m tools.disturbances "$@" --may-refuse revoke --may-refuse double_tap |
    tee results/disturbances.txt || status=1

# A finding fails the job too. In a stock app it is more likely to be the driver's mistake.
python -m tapwalk explore "$@" --out results/run --max-actions 200 --max-minutes 15 \
    --set require.min_screens=4 || status=1

exit $status
