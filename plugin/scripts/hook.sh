# The plugin's hook: passes the call to Baton, unless the project has not opted in or Connect's hooks answer it.
# The argument is `start` at the start of a session.
. "${0%/*}/project.sh"

# Looks in the files from which Claude Code takes hooks, as `settingsFiles` in src/adapters/claude-code does.
has_other_hooks() {
  find_main_checkout
  grep -Eqs '"command" *:.*baton(\.cmd)?[\\"'\'']* hook' .claude/settings.local.json "$main/.claude/settings.local.json" \
    .claude/settings.json "${CLAUDE_CONFIG_DIR:-$HOME/.claude}/settings.json"
}

if is_wanted; then
  if [ -x "$launcher" ]; then
    has_other_hooks || exec "$launcher" hook --agent claude-code
  elif [ "$1" = start ]; then
    # In English, because nothing that could translate it is installed. The user sees it, and the model does not.
    echo '{"systemMessage": "Baton is not built yet. Run /baton:setup."}'
  fi
fi
# Claude Code could not finish writing a large input to a hook that had already ended.
exec cat >/dev/null
