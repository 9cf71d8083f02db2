// Gemini CLI's sessions: one file of JSON Lines for each chat.
import path from 'node:path';
import { stringAt } from '../../base/json';
import { isInside, resolveLinks } from '../../base/paths';
import { transcriptsIn } from '../common/files';
import { appendedTranscript } from '../common/transcript/appended';
import { findInHead } from '../common/transcript/json-lines';
import { cappedPercent } from '../reading';
import type { Identity, SearchScope, SessionReader } from '../sessions';
import { newestFirst, projectsIn, projectsOf, subagentChats } from './chats';
import { AFTER_SUMMARY, createPassageReader, eventsOf, promptOf, turnTracker } from './conversation';
import { settingsFiles } from './settings';
import { meter, requestOf } from './usage';
import { windows } from './window';

const HEADER_BYTES = 16 * 1024;

export const sessions: SessionReader = {
  list,
  identify,
  listEarlier,
  listSubagents,
  transcript: appendedTranscript({
    meter,
    conversation: { promptOf, eventsOf, turnTracker, passageReader: createPassageReader },
    requestReader: () => requestOf,
    timeOf: (record) => Date.parse(stringAt(record, 'timestamp') ?? stringAt(record, 'startTime') ?? '') || undefined,
    compactionMark: AFTER_SUMMARY,
  }),
  windows,
  windowFiles: settingsFiles,
  percent: cappedPercent,
};

async function list(home: string, root: string, scope: SearchScope): Promise<string[]> {
  const lists = projectsOf(home).map(async ({ cwd, folder }) =>
    isInside(root, scope === 'quick' ? cwd : await resolveLinks(cwd).catch(() => cwd)) ? transcriptsIn(folder) : [],
  );
  return (await Promise.all(lists)).flat();
}

function headerOf(file: string): Promise<unknown> {
  return findInHead(file, HEADER_BYTES, (record) => record);
}

async function identify(file: string): Promise<Identity | 'subagent' | undefined> {
  const header = await headerOf(file);
  const id = stringAt(header, 'sessionId');
  if (id === undefined || stringAt(header, 'projectHash') === undefined) return undefined;
  if (stringAt(header, 'kind') === 'subagent') return 'subagent';
  // The file contains only a hash of its project folder, so the project of a copied file cannot be determined.
  const own = path.resolve(file, '..');
  const project = projectsIn(path.resolve(own, '..', '..', '..')).find(({ folder }) => folder === own);
  return { id, cwd: project?.cwd ?? own };
}

/** A chat's name ends with the start of its session's id. Names from the same minute do not sort by age. */
function listEarlier(file: string): string[] {
  const ending = file.slice(file.lastIndexOf('-'));
  const others = transcriptsIn(path.dirname(file)).filter((other) => other.endsWith(ending) && other !== file);
  return newestFirst(others)
    .map((chat) => chat.file)
    .reverse();
}

async function listSubagents(file: string): Promise<string[]> {
  const id = stringAt(await headerOf(file).catch(() => undefined), 'sessionId');
  return id ? subagentChats(file, id) : [];
}
