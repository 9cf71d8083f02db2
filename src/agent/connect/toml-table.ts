// Puts Baton's MCP server into Codex's TOML config and takes it out again, leaving every other byte as it is.
import { parse, TomlError } from 'smol-toml';
import { FileError } from '../../base/errors';
import { at, isRecord } from '../../base/json';
import { lineEndOf, splitLines } from '../../base/text';

const MARK = '# Added by Baton. `baton disconnect codex` removes it.';
const HEADER = '[mcp_servers.baton]';
/** Codex adds subtables when the user sets a tool's approval. Left alone, they would be a server without a command. */
const OWN_HEADER = /^\s*\[mcp_servers\.baton[.\]]/;
const ANY_HEADER = /^\s*\[.*\]\s*(?:#.*\s*)?$/;

export type TomlValues = Record<string, string | number | string[]>;

/** A table that is there with the same command stays, with whatever the user has added to it. */
export function withServer(file: string, old: string | undefined, values: TomlValues): string {
  const present = serverIn(file, old ?? '');
  if (present !== undefined && !old?.includes(MARK)) {
    throw new FileError(file, null, '"mcp_servers.baton" is not Baton’s, so nothing was written. Rename or remove it.');
  }
  const starts = (server: unknown): string => JSON.stringify([at(server, 'command'), at(server, 'args')]);
  if (old !== undefined && starts(present) === starts(values)) return old;
  const text = withoutServer(file, old ?? '');
  const end = lineEndOf(old ?? '');
  // JSON's strings, numbers and arrays of them are TOML too.
  const lines = Object.entries(values).map(([key, value]) => `${key} = ${JSON.stringify(value)}`);
  const result = (text && text + end) + [MARK, HEADER, ...lines, ''].join(end);
  if (othersIn(result) === othersIn(text)) return result;
  throw new FileError(
    file,
    null,
    '"mcp_servers" is written inline, and cannot be added to. Give each server a table of its own, as in [mcp_servers.NAME]. Nothing was written.',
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
      // A table brought one line break with it: a blank line, or the end of a last line that had none.
      if ((isMark || OWN_HEADER.test(line)) && kept.at(-1)?.trim() === '') kept.pop();
      else if (isMark) tookBreak = true;
    } else {
      kept.push(line);
      tookBreak = false;
    }
  }
  const result = tookBreak ? kept.join('').replace(/\r?\n$/, '') : kept.join('');
  if (othersIn(result) === othersIn(text)) return result;
  throw new FileError(
    file,
    null,
    `${HEADER} could not be told from the rest, so nothing was written. Remove it by hand.`,
  );
}

export function serverIn(file: string, text: string): unknown {
  try {
    return at(parse(text), 'mcp_servers', 'baton');
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    throw new FileError(file, error.line, `${error.message.split('\n')[0] ?? ''}. Nothing was written.`);
  }
}

/** All that the text says besides Baton's server, which no edit may change. Undefined if it is no TOML. */
function othersIn(text: string): string | undefined {
  try {
    const { mcp_servers: servers, ...rest } = parse(text);
    return JSON.stringify([
      rest,
      Object.entries(isRecord(servers) ? servers : {}).filter(([name]) => name !== 'baton'),
    ]);
  } catch {
    return undefined;
  }
}
