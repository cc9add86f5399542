# shellcheck shell=bash disable=SC2154
# Private daemons, whose process ids and logs are kept in $dir.

fail() {
    echo "scripts/${0##*/}: $1" >&2
    exit "${2:-1}"
}

# export_on_failure VARIABLE: `eval "$(... start)"` succeeds even if the start fails. With the variable set all the
# same, the commands that follow fail, and do not go to the user's real cluster.
export_on_failure() {
    private_setting=$(printf 'export %s=%q' "$1" "${!1}")
    trap '(($? == 0)) || echo "$private_setting"' EXIT
}

# wait_for SECONDS COMMAND...: succeeds as soon as the command does.
wait_for() {
    local deadline=$((SECONDS + $1))
    until "${@:2}"; do
        ((SECONDS < deadline)) || return 1
        sleep 0.2
    done
}

# free_ports COUNT: the first of so many free ports in a row, below the range that the kernel hands out.
free_ports() {
    local first
    while true; do
        first=$((20000 + RANDOM % 12000))
        [[ -n $(ss -Htan "sport >= :$first and sport < :$((first + $1))") ]] || break
    done
    echo "$first"
}

# launch NAME COMMAND...: the command must name a file in $dir, by which it is known again.
launch() {
    setsid "${@:2}" </dev/null &>"$dir/$1.out" &
    echo $! >"$dir/$1.pid"
}

# Whether this process is one of ours: an id left from an old start may now be another's.
ours() { grep -qsF -- "$dir/" "/proc/$1/cmdline"; }
gone() { ! ours "$1"; }
running() { [[ -f $dir/$1.pid ]] && ours "$(<"$dir/$1.pid")"; }

# halt NAME [SIGNAL]
halt() {
    local pid
    if running "$1"; then
        pid=$(<"$dir/$1.pid")
        kill -s "${2:-TERM}" "$pid"
        wait_for 10 gone "$pid" || kill -KILL "$pid"
    fi
    rm -f "$dir/$1.pid"
}
