// Adds and removes one of Baton's tables in Codex's TOML config, without changing any other byte.
import { parse, TomlError } from 'smol-toml';
import { FileError } from '../../base/errors';
import { at, isRecord } from '../../base/json';
import { msg } from '../../base/message';
import { lineEndOf, splitLines } from '../../base/text';

const ANY_HEADER = /^\s*\[.*\]\s*(?:#.*\s*)?$/;

export type TomlValues = Record<string, string | number | boolean | string[]>;

export interface TomlTable {
  path: [parent: string, name: string];
  /** The comment above the table, which shows that it is Baton's. */
  mark: string;
}

/** Replaces the table if Baton has written it. The caller checks that it is not the user's own. */
export function withTable(file: string, old: string, table: TomlTable, values: TomlValues): string {
  const text = withoutTable(file, old, table);
  const end = lineEndOf(old);
  // JSON strings, numbers and arrays of them are also valid TOML.
  const lines = Object.entries(values).map(([key, value]) => `${key} = ${JSON.stringify(value)}`);
  const result = (text && text + end) + [table.mark, headerOf(table), ...lines, ''].join(end);
  if (othersIn(result, table) === othersIn(text, table)) return result;
  const [parent] = table.path;
  throw new FileError(
    file,
    null,
    msg`"${parent}" is written inline, and cannot be added to. Write it as a table, as in ${headerOf(table)}. Nothing was written.`,
  );
}

export function withoutTable(file: string, text: string, table: TomlTable): string {
  if (tableIn(file, text, table) === undefined || !text.includes(table.mark)) return text;
  // Codex adds subtables for tool approvals. On their own they would define a server with no command.
  const ownHeader = new RegExp(`^\\s*\\[${table.path.join('\\.')}[.\\]]`);
  const kept: string[] = [];
  let isOwn = false;
  let tookBreak = false;
  for (const line of splitLines(text)) {
    const isMark = line.trim() === table.mark;
    if (ANY_HEADER.test(line)) isOwn = ownHeader.test(line);
    if (isMark || (isOwn && !/^\s*(?:#|$)/.test(line))) {
      // Adding the table also added one line break: a blank line, or the missing end of the last line.
      if ((isMark || ownHeader.test(line)) && kept.at(-1)?.trim() === '') kept.pop();
      else if (isMark) tookBreak = true;
    } else {
      kept.push(line);
      tookBreak = false;
    }
  }
  const result = tookBreak ? kept.join('').replace(/\r?\n$/, '') : kept.join('');
  if (othersIn(result, table) === othersIn(text, table)) return result;
  const message = msg`Cannot remove ${headerOf(table)} safely, so nothing was written. Remove it by hand.`;
  throw new FileError(file, null, message);
}

export function tableIn(file: string, text: string, { path }: TomlTable): unknown {
  try {
    return at(parse(text), ...path);
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    throw new FileError(file, error.line, msg`${error.message.split('\n')[0] ?? ''}. Nothing was written.`);
  }
}

function headerOf({ path }: TomlTable): string {
  return `[${path.join('.')}]`;
}

/** The config without the table, which an edit must not change. Undefined if the text is not valid TOML. */
function othersIn(text: string, { path: [parent, name] }: TomlTable): string | undefined {
  try {
    const { [parent]: siblings, ...rest } = parse(text);
    return JSON.stringify([rest, Object.entries(isRecord(siblings) ? siblings : {}).filter(([key]) => key !== name)]);
  } catch {
    return undefined;
  }
}
