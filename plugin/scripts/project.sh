# Sourced by the hook and the server. It starts no process, because it runs after every tool call in every project.

launcher=${BATON_HOME:-$HOME/.baton}/bin/baton

# Whether the plugin has work to do in the folder where Claude Code was started. It goes to that folder.
is_wanted() {
  # A run gives its agent hooks and a server of its own.
  [ -z "$BATON_RUN" ] && cd -P -- "${CLAUDE_PROJECT_DIR:-.}" 2>/dev/null || return 1
  folder=$PWD
  until [ -f "$folder/.baton/config.json" ] || [ -f "$folder/.baton/config.local.json" ]; do
    # A repository inside a project has not opted in.
    [ -n "$folder" ] && [ ! -e "$folder/.git" ] || return 1
    folder=${folder%/*}
  done
}

# Sets `main` to the top of the repository's main checkout, or outside a repository to the current folder.
find_main_checkout() {
  main=$PWD
  while [ -n "$main" ] && [ ! -e "$main/.git" ]; do main=${main%/*}; done
  main=${main:-$PWD}
  [ -f "$main/.git" ] && IFS= read -r link <"$main/.git" || return 0
  case $link in
    'gitdir: .'*/.git/worktrees/*) link=${link#gitdir: } && main=$main/${link%/.git/worktrees/*} ;;
    'gitdir: '*/.git/worktrees/*) link=${link#gitdir: } && main=${link%/.git/worktrees/*} ;;
  esac
}
