# shellcheck shell=bash
# Completion for clleak. Commands, flags and cases come from the program, so they cannot go stale.

_clleak() {
    local clleak=${1/#\~/$HOME} current=$2 previous=$3 command=${COMP_WORDS[1]} words=
    if ((COMP_CWORD == 1)); then
        words="$("$clleak" --help | awk '/^  [a-z]/ { print $1 }') --help --version"
    elif [[ $current == -* ]]; then
        words=$("$clleak" "$command" --help 2> /dev/null | awk '/^  -/ { print $1 }')
    elif [[ $previous == --format || $previous == --profile ]]; then
        words=$("$clleak" "$command" --help 2> /dev/null | sed -nE "s/^  $previous [A-Z]+ +//p" | sed -E 's/\(default\)|,| or / /g')
    elif [[ $previous == --device ]]; then
        words="all cpu gpu"
    elif [[ $previous != -* && ($command == run || $command == list) ]]; then
        words=$("$clleak" list 2> /dev/null | awk '{ print $1 }')
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}

complete -o default -F _clleak clleak
