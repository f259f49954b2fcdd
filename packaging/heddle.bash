# shellcheck shell=bash
# Completion for heddle. Its commands, options, machines and keys come from the program itself.

_heddle_choices() {
    local heddle=$1 word=$2 before=$3 command=${COMP_WORDS[1]}
    if ((COMP_CWORD == 1)); then
        "$heddle" --help | sed -nE 's/^(usage:| {6}) heddle ([a-z-]+).*/\2/p'
        echo --version
    elif [[ $before == --machine || $before == machines ]]; then
        "$heddle" machines | cut -d ' ' -f 1
    elif [[ $before == --set || $before == --vary ]]; then
        # Only a machine that comes from a file is printed with every key.
        "$heddle" machines <("$heddle" machines warp32) | sed -nE 's/^([a-z_0-9]+) *=.*/\1=/p'
    elif [[ $before == --engine ]]; then
        echo auto interpreter native
    elif [[ $before == --arch ]]; then
        echo arm64 armhf
    elif [[ $word == -* ]]; then
        "$heddle" "$command" --help | sed -nE 's/^  (--[a-z-]+|-[a-z] ).*/\1/p'
    fi
}

# Where this finds nothing, bash offers files.
_heddle() {
    local heddle=${1/#\~/$HOME} word=$2 before=$3 choices i
    command -v "$heddle" >/dev/null || heddle=heddle
    # Bash splits --machine=NAME into three words.
    if [[ $before == = ]]; then
        before=${COMP_WORDS[COMP_CWORD - 2]}
    fi
    COMPREPLY=()
    for ((i = 2; i < COMP_CWORD; i++)); do
        if [[ ${COMP_WORDS[i]} == -- ]]; then
            if ((i + 1 == COMP_CWORD)) && [[ $word != */* ]]; then
                mapfile -t COMPREPLY < <(compgen -c -- "$word")
            fi
            return
        fi
    done
    choices=$(_heddle_choices "$heddle" "$word" "$before" 2>/dev/null)
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
    if [[ ${COMPREPLY[0]-} == *= ]]; then
        compopt -o nospace 2>/dev/null || true
    fi
}

complete -o default -F _heddle heddle
