# shellcheck shell=bash
# Completion for rtfit. Where rtfit offers nothing, bash offers files.

_rtfit() {
    mapfile -t COMPREPLY < <("${COMP_WORDS[0]}" help --complete -- \
        "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}

complete -o default -o bashdefault -F _rtfit rtfit
