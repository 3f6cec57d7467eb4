# shellcheck shell=bash
# Bash keeps one completion for `cargo`, so this one hands all other subcommands to cargo's own.
complete -r cargo_hetero
if ! declare -F _cargo >/dev/null && declare -F _completion_loader >/dev/null; then
    _completion_loader cargo
fi

_cargo_or_hetero() {
    if [[ ${COMP_WORDS[1]} == hetero && $COMP_CWORD -gt 1 ]]; then
        local COMP_WORDS=(cargo_hetero "${COMP_WORDS[@]:2}") COMP_CWORD=$((COMP_CWORD - 1))
        _cargo_hetero cargo_hetero "$2" "$3"
    elif declare -F _cargo >/dev/null; then
        _cargo "$@"
    fi
}
complete -F _cargo_or_hetero -o bashdefault -o default cargo
