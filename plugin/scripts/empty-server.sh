# An MCP server without tools or instructions. Claude Code reports a server that exits as failed, and Node may be absent.

# Prints the JSON text of the request's string or number with this key.
value_of() {
  printf '%s\n' "$request" | sed -nE 's/.*"'"$1"'": *("[^"]*"|[0-9]+).*/\1/p'
}

while IFS= read -r request; do
  id=$(value_of id)
  # A notification gets no answer.
  [ -n "$id" ] || continue
  case $(value_of method) in
    '"initialize"')
      server='"capabilities":{},"serverInfo":{"name":"baton","version":"0"}'
      answer="\"result\":{\"protocolVersion\":$(value_of protocolVersion),$server}"
      ;;
    '"ping"') answer='"result":{}' ;;
    *) answer='"error":{"code":-32601,"message":"Method not found"}' ;;
  esac
  printf '{"jsonrpc":"2.0","id":%s,%s}\n' "$id" "$answer"
done
