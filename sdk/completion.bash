# shellcheck shell=bash
# Completion for joulie-host. It asks the host, so it knows the commands and options that plugins add.

_joulie_host_words() {
    local host=${COMP_WORDS[0]/#\~/$HOME} current=$1 word previous='' path=() plain=()
    for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
        if [[ $previous == --plugin-path ]]; then
            path+=(--plugin-path "${word/#\~/$HOME}")
        elif [[ $word != -* ]]; then
            plain+=("$word")
        fi
        previous=$word
    done
    [[ $previous == --plugin-path ]] && return
    if [[ $current == -* ]]; then
        "$host" "${path[@]}" "${plain[@]:0:1}" --help | grep -oE -- '--[a-z][a-z0-9-]*' | sort -u
        return
    fi
    case "${plain[*]}" in
        "") "$host" "${path[@]}" --help | awk '/^  [^ ]/ && !seen[$1]++ {print $1}' ;;
        plugins) echo list describe check new ;;
        completion) echo bash zsh ;;
        "plugins describe") "$host" "${path[@]}" plugins list --json | sed -n 's/^    "name": "\(.*\)",$/\1/p' ;;
        "plugins new") "$host" plugins --help | sed -n 's/^The kinds: //p' | tr -d ',.' ;;
    esac
}

_joulie_host() {
    local current=${COMP_WORDS[COMP_CWORD]} word
    COMPREPLY=()
    for word in $(_joulie_host_words "$current" 2>/dev/null); do
        [[ $word == "$current"* ]] && COMPREPLY+=("$word")
    done
    return 0
}

complete -o default -F _joulie_host joulie-host
