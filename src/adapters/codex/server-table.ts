// Adds and removes Baton's MCP server in Codex's TOML config, without changing any other byte.
import { parse, TomlError } from 'smol-toml';
import { FileError } from '../../base/errors';
import { at, isRecord } from '../../base/json';
import { msg } from '../../base/message';
import { lineEndOf, splitLines } from '../../base/text';

const MARK = '# Added by Baton. `baton disconnect codex` removes it.';
const HEADER = '[mcp_servers.baton]';
/** Matches the subtables that Codex adds for tool approvals too. On their own they define a server with no command. */
const OWN_HEADER = /^\s*\[mcp_servers\.baton[.\]]/;
const ANY_HEADER = /^\s*\[.*\]\s*(?:#.*\s*)?$/;

export type TomlValues = Record<string, string | number | string[]>;

/** An existing table with the same command is kept, including whatever the user has added to it. */
export function withServer(file: string, old: string | undefined, values: TomlValues): string {
  const present = serverIn(file, old ?? '');
  if (present !== undefined && !old?.includes(MARK)) {
    const message = msg`"mcp_servers.baton" is not Baton’s, so nothing was written. Rename or remove it.`;
    throw new FileError(file, null, message);
  }
  const starts = (server: unknown): string => JSON.stringify([at(server, 'command'), at(server, 'args')]);
  if (old !== undefined && starts(present) === starts(values)) return old;
  const text = withoutServer(file, old ?? '');
  const end = lineEndOf(old ?? '');
  // JSON strings, numbers and arrays of them are also valid TOML.
  const lines = Object.entries(values).map(([key, value]) => `${key} = ${JSON.stringify(value)}`);
  const result = (text && text + end) + [MARK, HEADER, ...lines, ''].join(end);
  if (othersIn(result) === othersIn(text)) return result;
  throw new FileError(
    file,
    null,
    msg`"mcp_servers" is written inline, and cannot be added to. Give each server a table of its own, as in [mcp_servers.NAME]. Nothing was written.`,
  );
}

export function withoutServer(file: string, text: string): string {
  if (serverIn(file, text) === undefined || !text.includes(MARK)) return text;
  const kept: string[] = [];
  let isOwn = false;
  let tookBreak = false;
  for (const line of splitLines(text)) {
    const isMark = line.trim() === MARK;
    if (ANY_HEADER.test(line)) isOwn = OWN_HEADER.test(line);
    if (isMark || (isOwn && !/^\s*(?:#|$)/.test(line))) {
      // Adding the table also added one line break: a blank line, or the missing end of the last line.
      if ((isMark || OWN_HEADER.test(line)) && kept.at(-1)?.trim() === '') kept.pop();
      else if (isMark) tookBreak = true;
    } else {
      kept.push(line);
      tookBreak = false;
    }
  }
  const result = tookBreak ? kept.join('').replace(/\r?\n$/, '') : kept.join('');
  if (othersIn(result) === othersIn(text)) return result;
  throw new FileError(file, null, msg`Cannot remove ${HEADER} safely, so nothing was written. Remove it by hand.`);
}

export function serverIn(file: string, text: string): unknown {
  try {
    return at(parse(text), 'mcp_servers', 'baton');
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    throw new FileError(file, error.line, msg`${error.message.split('\n')[0] ?? ''}. Nothing was written.`);
  }
}

/** The config without Baton's server, which an edit must not change. Undefined if the text is not valid TOML. */
function othersIn(text: string): string | undefined {
  try {
    const { mcp_servers: servers, ...rest } = parse(text);
    const otherServers = Object.entries(isRecord(servers) ? servers : {}).filter(([name]) => name !== 'baton');
    return JSON.stringify([rest, otherServers]);
  } catch {
    return undefined;
  }
}
