// Checks a tool call's arguments, runs it, and puts whatever happens into words.
import { BatonError, messageOf } from '../../base/errors';
import { isRecord } from '../../base/json';
import { joinLines } from '../../base/lines';
import { recordNotes } from '../../evidence/notes-record';
import type { Caller, Parameter, Tool } from './tool';

export interface Reply {
  text: string;
  isError: boolean;
}

type Value = string | string[] | boolean | undefined;

const EXPECTED = { text: 'a string', texts: 'an array of strings', flag: 'true or false' };

export async function callTool(tool: Tool, given: unknown, caller: () => Promise<Caller>): Promise<Reply> {
  try {
    const checked = checkArguments(tool, isRecord(given) ? given : {});
    const calling = await caller();
    await recordNotes(calling.project, 'guard');
    const lines = await tool.run(checked, calling);
    if (!tool.readOnly) await recordNotes(calling.project, 'guard');
    return { text: joinLines(lines).trimEnd(), isError: false };
  } catch (error) {
    const output = error instanceof BatonError && error.output ? `${error.output}\n\n` : '';
    return { text: output + messageOf(error), isError: true };
  }
}

/** A misspelt name is refused, since what it held would otherwise be lost without a word. */
function checkArguments({ parameters }: Tool, written: Record<string, unknown>): Record<string, Value> {
  const names = Object.keys(parameters);
  // Agents know `replace_next` as the flag `--replace-next` too.
  const fold = (name: string): string => name.replace(/[-_]/g, '').toLowerCase();
  const given = Object.fromEntries(
    Object.entries(written).map(([key, value]) => [names.find((name) => fold(name) === fold(key)) ?? key, value]),
  );
  const unknown = Object.keys(given).find((name) => !names.includes(name));
  if (unknown !== undefined) {
    throw new BatonError(
      'usage',
      `There is no argument "${unknown}", so nothing was done. This tool takes ${names.join(', ') || 'none'}.`,
    );
  }
  return Object.fromEntries(
    Object.entries(parameters).map(([name, parameter]) => [name, valueOf(name, parameter, given[name])]),
  );
}

/** Models give a number for an id, and one string for a list of them. */
function valueOf(name: string, { kind, required }: Parameter, value: unknown): Value {
  const isText = (part: unknown): part is string | number => typeof part === 'string' || typeof part === 'number';
  const parts: unknown[] = [value].flat();
  if (value == null && !required) return undefined;
  if (kind === 'text' && isText(value)) return String(value);
  if (kind === 'texts' && parts.every(isText)) return parts.map(String);
  if (kind === 'flag' && typeof value === 'boolean') return value;
  throw new BatonError('usage', `"${name}" must be ${EXPECTED[kind]}, so nothing was done.`);
}
