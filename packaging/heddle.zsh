#compdef heddle
# Completion for heddle. Its commands, options, machines and keys come from the program itself.

_heddle_verbs() {
    # What a verb does starts in column 44 of the usage.
    local -a verbs=(${(f)"$($heddle --help |
        sed -nE '/^(usage:| {6}) heddle [a-z]/ { s/.{43}/&:/; s/.{14}([a-z]+)[^:]*/\1/p; }' |
        sort -s -u -t : -k 1,1)"})
    _describe -t commands verb verbs
}

_heddle_machines() {
    local -a machines=(${(f)"$($heddle machines | sed -E 's/ +/:/')"})
    _describe -t machines machine machines || _files
}

# Only a machine that comes from a file is printed with every key.
_heddle_keys() {
    local -a keys=($($heddle machines <($heddle machines warp32) | sed -nE 's/^([a-z_0-9]+) *=.*/\1/p'))
    _wanted keys expl key compadd -S = -a keys
}

# Adds to `specs` what _arguments needs for a line of help, such as `  --json FILE  write it`.
_heddle_option() {
    local -a match mbegin mend
    [[ $1 =~ '^  (--[a-z-]+|-[a-z])(\[=[A-Z]+\])?( [^ ]+)?  +(.*)' ]] || return
    local name=$match[1] value=${match[3]# } meaning="[${match[4]//(#m)[][:\\]/\\$MATCH}]" action=' '
    case $name:$value in
    --machine:*) action=_heddle_machines ;;
    --set:* | --vary:*) action=_heddle_keys ;;
    --engine:*) action='(auto interpreter native)' ;;
    --arch:*) action='(arm64 armhf)' ;;
    *:DIR) action='_files -/' ;;
    *:FILE* | *:OUTPUT) action=_files ;;
    esac
    [[ -n $value && $name == --* ]] && name+==
    specs+=("*$name$meaning${value:+:$value:$action}")
}

_heddle() {
    local heddle=${~${(Q)words[1]}} line expl MATCH MBEGIN MEND
    local -a specs=('--help[list the options]')
    whence -p $heddle >/dev/null || heddle=heddle
    if ((CURRENT == 2)); then
        _arguments $specs '--version[print the version]' ':verb:_heddle_verbs'
        return
    fi

    # All after `--` is a command of its own.
    local dashes=${words[(i)--]}
    if ((dashes < CURRENT)); then
        shift dashes words
        ((CURRENT -= dashes))
        _normal
        return
    fi

    shift words
    ((CURRENT--))
    for line in ${(f)"$($heddle $words[1] --help 2>/dev/null)"}; do
        _heddle_option $line
    done
    case $words[1] in
    demo) ;;
    machines) specs+=(':machine:_heddle_machines') ;;
    *) specs+=('*:file:_files') ;;
    esac
    _arguments $specs
}

_heddle "$@"
