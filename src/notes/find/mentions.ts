// The files that a project's instructions for agents name.
import path from 'node:path';
import { collectProblem } from '../../base/errors';
import { readTextFile, type Place } from '../../base/text-file';

export const INSTRUCTION_FILES = ['AGENTS.md', 'CLAUDE.md', 'CLAUDE.local.md', '.claude/CLAUDE.md', 'GEMINI.md'];

const PATH = /[\p{L}\p{N}_.@/-]+/gu;
const TEXT_FILE = /^(.+\.(?:md|txt|jsonl))\.*$/i;
const ABOUT_NOTES =
  /\b(?:notes|progress|hand-?(?:off|over)|journal|work ?log|next steps|session|(?:current|project) (?:state|status))|[进進][度展]|交接|引き継ぎ/i;

export interface Mention {
  /** From the project's folder, or just the end of a path. */
  name: string;
  /** A line that names it speaks of notes or sessions. */
  isCalledNotes: boolean;
}

/** Each name once, in the order of the text. */
export async function readMentions(place: Place): Promise<Mention[]> {
  const files = await Promise.all(INSTRUCTION_FILES.map((file) => collectProblem([], () => readTextFile(place, file))));
  const lines = files
    .flatMap((file) => file?.text.split('\n') ?? [])
    .filter((line) => /\.(?:md|txt|jsonl)/i.test(line));
  const mentions = new Map<string, boolean>();
  for (const line of lines) {
    for (const name of namesIn(line)) mentions.set(name, mentions.get(name) === true || ABOUT_NOTES.test(line));
  }
  return Array.from(mentions, ([name, isCalledNotes]) => ({ name, isCalledNotes }));
}

function namesIn(line: string): string[] {
  // Chinese and Japanese put no space before or after a name.
  const spaced = line.replace(/[^\0-\x7f]+/g, ' ');
  return [line, ...(spaced === line ? [] : [spaced])]
    .flatMap((text) => text.match(PATH) ?? [])
    .flatMap((word) => TEXT_FILE.exec(word)?.[1] ?? [])
    .map((name) => path.posix.normalize(name.replace(/^@/, '')).replace(/^(?:\.\.\/|\/)/, ''))
    .filter((name) => !name.startsWith('../'));
}

/** The files that a mention means: the one at that path, else those whose path ends so. */
export function meantBy({ name }: Mention, files: readonly string[]): string[] {
  const wanted = name.toLowerCase();
  const exact = files.filter((file) => file.toLowerCase() === wanted);
  return exact.length > 0 ? exact : files.filter((file) => file.toLowerCase().endsWith(`/${wanted}`));
}
