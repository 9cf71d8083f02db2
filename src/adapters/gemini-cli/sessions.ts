// Gemini CLI's chats: `.gemini/tmp/<project's slug>/chats/session-….jsonl` in its home.
import path from 'node:path';
import { at, isRecord, stringAt } from '../../base/json';
import { isInside, resolveLinks } from '../../base/paths';
import { jsonOf, transcriptsIn } from '../common/files';
import { appendedTranscript } from '../common/transcript/appended';
import { findInHead, firstRecord } from '../common/transcript/json-lines';
import { plainPercent } from '../reading';
import type { Identity, SearchScope, SessionReader } from '../sessions';
import { AFTER_SUMMARY, createPassageReader, eventsOf, promptOf, turnTracker } from './conversation';
import { meter } from './usage';
import { settingsFiles, windows } from './window';

export const sessions: SessionReader = {
  list,
  identify,
  listSubagents,
  transcript: appendedTranscript({
    meter,
    conversation: { promptOf, eventsOf, turnTracker, passageReader: createPassageReader },
    timeOf: (record) => Date.parse(stringAt(record, 'timestamp') ?? stringAt(record, 'startTime') ?? '') || undefined,
    compactionMark: AFTER_SUMMARY,
  }),
  windows,
  windowFiles: settingsFiles,
  percent: (tokens, window) => Math.min(100, plainPercent(tokens, window)),
};

/** Each project's folder, with its slug. */
function readProjects(geminiFolder: string): [string, unknown][] {
  const projects = at(jsonOf(path.join(geminiFolder, 'projects.json')), 'projects');
  return Object.entries(isRecord(projects) ? projects : {});
}

async function list(home: string, root: string, scope: SearchScope): Promise<string[]> {
  const folder = path.join(home, '.gemini');
  const lists = readProjects(folder).map(async ([cwd, slug]) =>
    typeof slug === 'string' && isInside(root, scope === 'quick' ? cwd : await resolveLinks(cwd).catch(() => cwd))
      ? transcriptsIn(path.join(folder, 'tmp', slug, 'chats'))
      : [],
  );
  return (await Promise.all(lists)).flat();
}

async function identify(file: string): Promise<Identity | 'subagent' | undefined> {
  const header = await firstRecord(file);
  const id = stringAt(header, 'sessionId');
  if (id === undefined || stringAt(header, 'projectHash') === undefined) return undefined;
  if (stringAt(header, 'kind') === 'subagent') return 'subagent';
  // The file contains only a hash of its project folder, so the project of a copied file cannot be determined.
  const own = path.resolve(file, '..', '..');
  const project = readProjects(path.resolve(own, '..', '..')).find(([, slug]) => slug === path.basename(own));
  return { id, cwd: project?.[0] ?? path.dirname(file) };
}

async function listSubagents(file: string): Promise<string[]> {
  const id = await findInHead(file, Infinity, (record) => stringAt(record, 'sessionId')).catch(() => undefined);
  return id ? transcriptsIn(path.join(path.dirname(file), path.basename(id))) : [];
}
