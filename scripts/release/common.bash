# shellcheck shell=bash
# What the parts of `scripts/release-check` share.

# expect WHAT CODE PATTERN COMMAND...: the command exits with CODE, and its output matches PATTERN
# once the lines are sorted and joined by commas. It has `limit` seconds.
expect() {
    local what=$1 code=$2 pattern=$3 printed status=0
    shift 3
    printed=$(timeout --kill-after 10 "${limit:-60}" "$@" 2>stderr | sort | paste -sd,) || status=$?
    # shellcheck disable=SC2053 # Both are patterns.
    if [[ $status == $code && $printed == $pattern ]]; then
        echo "ok      $what"
    else
        echo "FAILED  $what: expected code $code and \`$pattern\`, got $status and \`$printed\`"
        cat stderr
        exit 1
    fi
}

# eventually WHAT COMMAND...: the command succeeds within half a minute.
eventually() {
    local what=$1 deadline=$((SECONDS + 30))
    shift
    until "$@"; do
        ((SECONDS < deadline)) || { echo "FAILED  $what" && exit 1; }
        sleep 0.2
    done
    echo "ok      $what"
}

no_rank_is_left() {
    ! pgrep --exact --runstates D,R,S,T probe >/dev/null
}

# Names this host `alpha`. It must have namespaces of its own, as the first process of one does.
become_alpha() {
    (($$ == 1)) || { echo "error: run this through scripts/release-check" >&2 && exit 1; }
    mount --types sysfs sysfs /sys
    mount --types tmpfs tmpfs /run
    printf '%s\n' '127.0.0.1 localhost' "$@" >/run/hosts
    mount --bind /run/hosts /etc/hosts
    hostname alpha
    ip link set lo up
}

# shellcheck disable=SC2034 # For the scripts that read this one.
probe=(cargo-hetero run --quiet --example probe)
