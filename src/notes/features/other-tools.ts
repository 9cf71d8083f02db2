// Reads the task lists of Taskmaster and spec-kit as features. Baton never writes them.
import { readdir } from 'node:fs/promises';
import path from 'node:path';
import { ifExists } from '../../base/errors';
import { stringAt, tryParse } from '../../base/json';
import { membersOf, parseJsonc } from '../../base/jsonc';
import { relativeName } from '../../base/paths';
import { readTextFile, type ProjectLocation } from '../../base/text-file';
import { RALPH_FOLDERS } from '../file-names';
import { plainText } from '../outline/inline';
import { descendants, isProperHeading } from '../outline/node';
import { parseOutline } from '../outline/parse';
import type { Feature } from './feature';
import { findProperty, readFeatures } from './read';

export const TASKMASTER_FILE = '.taskmaster/tasks/tasks.json';
export const TASKMASTER_STATE = '.taskmaster/state.json';
export const SPEC_KIT_STATE = '.specify/feature.json';
export const RALPH_FILES = RALPH_FOLDERS.map((folder) => `${folder}/prd.json`);

export function ownerOf(file: string): 'Taskmaster' | 'spec-kit' | undefined {
  if (file === TASKMASTER_FILE) return 'Taskmaster';
  return path.posix.basename(file) === 'tasks.md' ? 'spec-kit' : undefined;
}

async function stated(place: ProjectLocation, file: string, key: string): Promise<string | undefined> {
  return stringAt(tryParse((await readTextFile(place, file))?.text ?? ''), key);
}

/** The tasks of the active tag. */
export async function readTaskmaster(
  place: ProjectLocation,
  file: string,
  text: string,
): Promise<Feature[] | undefined> {
  const root = parseJsonc(file, text);
  const tag = (await stated(place, TASKMASTER_STATE, 'currentTag')) ?? 'master';
  const tagged = findProperty(root, ['tasks'], ({ type }) => type === 'array')
    ? root
    : (findProperty(root, [tag, 'master']) ?? membersOf(root)[0])?.[1];
  return tagged && readFeatures(text, tagged)?.items;
}

/** spec-kit's task files, the active one first and then the newest. */
export async function specKitFiles(place: ProjectLocation): Promise<string[]> {
  const active = await stated(place, SPEC_KIT_STATE, 'feature_directory');
  const folders = ((await ifExists(readdir(path.join(place.root, 'specs')))) ?? [])
    .filter((name) => /^\d+-/.test(name))
    .sort()
    .reverse()
    .map((name) => `specs/${name}`);
  return [
    ...new Set([...(active ? [relativeName(place.root, path.resolve(place.root, active))] : []), ...folders]),
  ].map((folder) => `${folder}/tasks.md`);
}

export function readSpecKit(file: string, text: string): Feature[] | undefined {
  let phase: string | null = null;
  const features = descendants(parseOutline(file, text).root).flatMap((node): Feature[] => {
    if (isProperHeading(node) && node.rank === 2) phase = plainText(node.raw);
    const [lead, id] = /^\**(T\d+[a-z]?)\**:?\s*(?:\[(?:P|US\d+)\]\s*)*/.exec(node.raw) ?? [];
    if (node.box === undefined || lead === undefined || id === undefined) return [];
    const passes = node.box.toLowerCase() === 'x';
    return [
      {
        id,
        ownId: id,
        title: plainText(node.raw.slice(lead.length)),
        detail: null,
        passes,
        status: null,
        category: phase,
        ownCategory: null,
        steps: node.children.map((child) => plainText(child.raw)).filter(Boolean),
        verify: null,
        priority: null,
        dependsOn: [],
        line: node.first + 1,
      },
    ];
  });
  return features.length > 0 ? features : undefined;
}
