#!/usr/bin/env bash
# usage: vflow --from cameras.txt --motion events/ --watch --json - | notify.sh [COMMAND...]
# Makes a line of each alert, loss and return, and runs COMMAND with that as its last argument:
#   notify.sh notify-send
#   notify.sh curl --silent --show-error --max-time 10 https://ntfy.example/cameras --data-raw
# Without a COMMAND it prints the lines. It needs jq.
set -euo pipefail

# Ctrl-C is for vflow, which then finishes its open events and closes the pipe.
trap '' INT
(($#)) || set -- echo

# jq reads on while COMMAND runs, so a slow one does not hold up the cameras.
jq --unbuffered --raw-output '
    def clock: if . then " at \(.[11:19])" else "" end;
    if .type == "alert" then
        "\(.input): \(if .labels == [] then "motion" else .labels | join(", ") end)"
        + (if .region then " in \(.region)" else "" end) + (.start_at | clock)
    elif .type == "lost" then "\(.input): lost\(.at | clock): \(.error)"
    elif .type == "back" then "\(.input): back\(.at | clock), after \(.seconds | round) s"
    else empty end' |
    while IFS= read -r line; do
        "$@" "$line" </dev/null || echo "${0##*/}: could not send: $line" >&2
    done
