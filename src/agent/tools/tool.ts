// A tool that Baton offers to agents, in a form that any protocol can present and call.
import * as z from 'zod/mini';
import { BatonError, messageOf } from '../../base/errors';
import { isRecord } from '../../base/json';
import type { Shape } from '../../base/json-schema';
import { joinLines, type Line } from '../../base/message';
import { shellQuote } from '../../base/shell';
import { recordNotes } from '../../evidence/notes-record';
import type { Project } from '../../git/project';
import { batonInShell } from '../baton-command';
import { isAllowed } from '../connect/grant';

export interface Caller {
  project: Project;
  /** The calling session's id. Null if Baton cannot read the agent's sessions. Undefined if the id is unknown. */
  session: string | null | undefined;
  /** The id of this call in the session's transcript. */
  callId?: string;
  isInRun: boolean;
  signal: AbortSignal;
}

export type Arguments<P extends Shape> = z.infer<z.ZodMiniObject<P>>;

export interface Tool<P extends Shape = Shape> {
  about: string;
  parameters: P;
  readOnly?: true;
  /** The arguments have been checked against the parameters. */
  run(given: Arguments<P>, caller: Caller): Promise<Line[]>;
}

export interface ToolReply {
  text: string;
  isError: boolean;
}

// Models may send a number for an id, or one string for a list. Each type's error message names what is expected.
const fromNumber = z.transform((value) => (typeof value === 'number' ? String(value) : value));
const fromOne = z.transform((value): unknown => [value].flat());
export const string = z.pipe(fromNumber, z.string('a string'));
export const strings = z.pipe(fromOne, z.array(z.pipe(fromNumber, z.string('an array of strings'))));
export const boolean = z.boolean('true or false');

/** Descriptions take up context in every session, so a self-explanatory parameter has none. */
export function optional<T extends z.ZodMiniType>(type: T, description?: string): z.ZodMiniOptional<T> {
  return description === undefined ? z.optional(type) : z.optional(type).check(z.describe(description));
}

/** Gives `run` the types that the parameters declare. */
export function tool<P extends Shape>(definition: Tool<P>): Tool {
  return definition;
}

/** A `refusal` tells the model which arguments are bad. */
export function parseArguments<P extends Shape>(
  parameters: P,
  given: unknown,
): { values: Arguments<P> } | { refusal: string } {
  const result = z.object(parameters).safeParse(isRecord(given) ? given : {});
  if (result.success) return { values: result.data };
  const faults = result.error.issues.map(({ path, message }) => `"${String(path[0])}" must be ${message}`);
  return { refusal: `${[...new Set(faults)].join(' and ')}, so nothing was done.` };
}

/** Validates the arguments, runs the tool, and returns its result or error as text. */
export async function callTool(tool: Tool, given: unknown, caller: () => Promise<Caller>): Promise<ToolReply> {
  try {
    const parsed = parseArguments(tool.parameters, withExactNames(tool, isRecord(given) ? given : {}));
    if ('refusal' in parsed) return { text: parsed.refusal, isError: true };
    const calling = await caller();
    await recordNotes(calling.project, 'guard');
    const lines = await tool.run(parsed.values, calling);
    if (!tool.readOnly) await recordNotes(calling.project, 'guard');
    return { text: joinLines(lines).trimEnd(), isError: false };
  } catch (error) {
    const output = error instanceof BatonError && error.output ? `${error.output}\n\n` : '';
    return { text: output + messageOf(error), isError: true };
  }
}

/** Accepts variants such as `--replace-next` for `replace_next`. An unknown name is an error, not ignored. */
function withExactNames({ parameters }: Tool, given: Record<string, unknown>): Record<string, unknown> {
  const names = Object.keys(parameters);
  const fold = (name: string): string => name.replace(/[-_]/g, '').toLowerCase();
  return Object.fromEntries(
    Object.entries(given).map(([key, value]) => {
      const name = names.find((known) => fold(known) === fold(key));
      if (name !== undefined) return [name, value ?? undefined];
      const message = `There is no argument "${key}", so nothing was done. This tool takes ${names.join(', ') || 'none'}.`;
      throw new BatonError('usage', message);
    }),
  );
}

/**
 * An agent can edit the file that defines a command, and tools run with no prompt and outside any sandbox. So the agent
 * must run a command that the user has not allowed in its own shell. `instead` is Baton's arguments for that.
 */
export async function requireAllowed(project: Project, command: string, instead: readonly string[]): Promise<void> {
  if (await isAllowed(project, command)) return;
  throw new BatonError(
    'blocked',
    `The user has not allowed Baton’s tools to run \`${command}\`, so nothing was done. Run this in your shell instead:\n${batonInShell()} ${instead.map(shellQuote).join(' ')}`,
  );
}
