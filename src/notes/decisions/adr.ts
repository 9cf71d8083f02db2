// Reads a folder of architecture decision records (adr-tools or MADR), with one file per decision.
import { readdir } from 'node:fs/promises';
import path from 'node:path';
import { collectProblem, ifExists, type Problem } from '../../base/errors';
import { resolveInside } from '../../base/paths';
import { readStateText, readTextFile, type ProjectLocation } from '../../base/text-file';
import { findDate } from '../dates';
import { plainText } from '../outline/inline';
import { descendants, isProperHeading } from '../outline/node';
import { readOutline } from '../regroup';
import { fieldsOf, ID } from './fields';
import type { Decision } from './read';

export const ADR_FOLDERS = ['doc/adr', 'docs/adr', 'docs/decisions'];
export const ADR_POINTER = '.adr-dir';

/** The folders to search, starting with the one that `.adr-dir` names. */
export async function adrFolders(place: ProjectLocation): Promise<string[]> {
  const named = (await readTextFile(place, ADR_POINTER))?.text.trim().replace(/\/$/, '');
  return named ? [named, ...ADR_FOLDERS] : ADR_FOLDERS;
}

/** Undefined if the folder contains no records. */
export async function readAdrFolder(
  place: ProjectLocation,
  folder: string,
  problems: Problem[],
): Promise<Decision[] | undefined> {
  const names = (await ifExists(readdir(await resolveInside(place.boundary, place.root, folder)))) ?? [];
  const records = names
    .filter((name) => /^(?:adr[-_]?)?\d+.*\.md$/i.test(name) && !/(?:^|\d|adr)[-_]?template\.md$/i.test(name))
    .sort((a, b) => a.localeCompare(b, 'en', { numeric: true }));
  const decisions: Decision[] = [];
  for (const name of records) {
    const file = path.posix.join(folder, name);
    const decision = await collectProblem(problems, async () =>
      readAdr(file, (await readStateText(place, file))?.text ?? ''),
    );
    if (decision) decisions.push(decision);
  }
  return records.length > 0 ? decisions : undefined;
}

export function readAdr(file: string, text: string): Decision {
  const { root, lines } = readOutline(file, text);
  const frontMatter = lines[0]?.trim() === '---' ? lines.slice(1, root.children[0]?.last) : [];
  const stated = (key: string): string | undefined =>
    frontMatter
      .find((line) => line.toLowerCase().startsWith(`${key}:`))
      ?.slice(key.length + 1)
      .trim()
      .replace(/^["']|["']$/g, '');
  const heading = descendants(root).find((node) => isProperHeading(node) && node.rank === 1) ?? root;
  const title = (heading.raw || (stated('title') ?? path.posix.basename(file, '.md')))
    .replace(ID, '')
    .replace(/^(?:\d+[.:])?[\s:：–—-]*/, '');
  const fields = fieldsOf(heading, heading.children, title);
  // MADR states the choice and its reason in one sentence.
  const [, chosen, because] = /Chosen option: ?["“]?(.{1,300}?)["”]?,? because (.+)/i.exec(text) ?? [];
  const options =
    descendants(root)
      .find((node) => /^considered options$/i.test(node.raw))
      ?.children.map((node) => plainText(node.raw)) ?? [];
  return {
    id: /\d+/.exec(path.posix.basename(file))?.[0] ?? null,
    title: plainText(title),
    date: findDate(stated('date') ?? fields.date ?? '')?.day ?? null,
    reason: because === undefined ? fields.reason : plainText(because),
    rejected: chosen === undefined ? fields.rejected : options.filter((option) => !option.includes(plainText(chosen))),
    constraints: fields.constraints,
    superseded: /super[sc]eded|deprecated/i.test(stated('status') ?? fields.status ?? ''),
    file,
    line: Math.max(1, heading.first + 1),
  };
}
