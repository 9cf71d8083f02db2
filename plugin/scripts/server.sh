# The plugin's MCP server: Baton's, unless the project has not opted in or Claude Code has that server already.
. "${0%/*}/project.sh"

if is_wanted && [ -x "$launcher" ] && ! "$launcher" plugin has-server </dev/null >/dev/null 2>&1; then
  exec "$launcher" mcp
fi
exec sh "${0%/*}/empty-server.sh"
