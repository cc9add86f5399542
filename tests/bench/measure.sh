# shellcheck shell=bash
# What the sections share. Sourcing this moves to the root of the checkout, and makes the section's folder, $work.

cd "$(dirname "${BASH_SOURCE[0]}")/../.." || exit
export LC_ALL=C
work=build/bench/$(basename "$0")
mkdir -p "$work"

# measure NAME COMMAND...: prints its wall-clock seconds and peak MiB. Its own output goes to $work/NAME.log.
measure() {
    local name=$1
    shift
    if ! command time -f '%e %M' -o "$work/$name.time" "$@" >"$work/$name.log" 2>&1; then
        cat "$work/$name.log" >&2
        return 1
    fi
    awk '{ printf "%.2f %.0f\n", $1, $2 / 1024 }' "$work/$name.time"
}

# simulate NAME SCENARIO ARGUMENT...: one run on one thread, whose figures join those in $work/NAME.all.
simulate() {
    rm -rf "$work/out"
    measure "$1" build/bin/joulie-host run "${@:2}" --threads 1 --out "$work/out" >>"$work/$1.all"
}

# mean NAME: the mean seconds and the highest MiB of the runs that `simulate` has made under this name.
mean() { awk '{ sum += $1; if ($2 > peak) peak = $2 } END { printf "%.3f %d\n", sum / NR, peak }' "$work/$1.all"; }

# take_turns NAME ROUND COMMAND...: runs the command on one core, and pauses it every two seconds for the function ROUND,
# so that both see the same spells of the machine. Its wall-clock seconds without the pauses join $work/NAME.all, and
# its CPU seconds $work/NAME-cpu.all. This script stays on that core.
take_turns() {
    local name=$1 round=$2 running=true paused_us=0 since
    taskset -cp "$(awk -F '[\t,-]' '/^Cpus_allowed_list/ { print $NF }' /proc/self/status)" $$ >/dev/null
    setsid time -f '%e %U %S %M' -o "$work/$name.time" "${@:3}" >"$work/$name.log" 2>&1 &
    group=$!
    trap 'kill -KILL -- "-$group" 2>/dev/null || true' EXIT
    while $running; do
        sleep 2
        kill -STOP -- "-$group" 2>/dev/null || running=false
        since=${EPOCHREALTIME/./}
        "$round"
        # A command that ended as the signal came has not waited.
        [[ ! -s $work/$name.time ]] || running=false
        ! $running || paused_us=$((paused_us + ${EPOCHREALTIME/./} - since))
        kill -CONT -- "-$group" 2>/dev/null || running=false
    done
    trap - EXIT
    if ! wait "$group"; then
        cat "$work/$name.log" >&2
        return 1
    fi
    awk -v paused_us="$paused_us" '{ printf "%.2f %.0f\n", $1 - paused_us / 1e6, $4 / 1024 }' "$work/$name.time" \
        >>"$work/$name.all"
    awk '{ printf "%.2f %.0f\n", $2 + $3, $4 / 1024 }' "$work/$name.time" >>"$work/$name-cpu.all"
}

rm -f "$work"/*.all
