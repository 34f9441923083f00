# Bash completion for drumsynth. The commands, flags and presets come from the program itself.
# shellcheck shell=bash

_drumsynth_get_help() { ARGP_HELP_FMT=rmargin=1000 "$@" --help 2>/dev/null; }

_drumsynth_list_commands() { sed -n '/^ Commands:/,/^$/s/^  \([a-z]\+\) .*/\1/p' <<<"$1"; }

# Whether a preset or kit may come next, given the help text $1 and the previous word $2.
_drumsynth_expects_preset() {
  [[ $2 == --kit || $2 == --from ]] && return
  [[ ${1%%$'\n'*} =~ \]\ \[?(PRESET|KIT) && $2 != *[\<\>] ]] &&
    ! grep -qE -- "^  (-., |    )$2=|^  $2, --[a-z-]+=" <<<"$1"
}

_drumsynth() {
  local command=("${1/#\~/$HOME}") word=$2 previous_word=$3 words='' files=() help word_index=1
  help=$(_drumsynth_get_help "${command[@]}")
  while words=$(_drumsynth_list_commands "$help") && [ -n "$words" ] && [ "$word_index" -lt "$COMP_CWORD" ]; do
    command+=("${COMP_WORDS[word_index++]}")
    help=$(_drumsynth_get_help "${command[@]}")
  done
  [ "$previous_word" = = ] && previous_word=${COMP_WORDS[COMP_CWORD - 2]}

  if [[ $word == -* ]]; then
    words=$(sed -n 's/^  \(-.,\|   \) \(--[a-z-]\+\).*/\2/p' <<<"$help")
  elif [ "$previous_word" = --backend ]; then
    words='auto serial cpu cuda'
  elif _drumsynth_expects_preset "$help" "$previous_word" 2>/dev/null; then
    words=$("${command[0]}" info --names)
    mapfile -t files < <(compgen -f -- "$word")
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
  COMPREPLY+=("${files[@]}")
}

# If there are no matches, bash completes file names.
complete -o default -o filenames -F _drumsynth drumsynth
