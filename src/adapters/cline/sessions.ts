// Cline's sessions. Those of all projects are in one folder.
import path from 'node:path';
import { at, numberAt, stringAt } from '../../base/json';
import { namesIn, statOf } from '../common/files';
import { sessionsBelow } from '../common/session-index';
import { rewrittenTranscript } from '../common/transcript/rewritten';
import { cappedPercent } from '../reading';
import type { Identity, ProcessState, SessionReader } from '../sessions';
import { eventsOf, isPlanPrompt, passagesOf, promptOf } from './conversation';
import { loadRecords } from './records';
import { fileIn, manifestHead, manifestIn, MESSAGES, sessionsFolder, transcriptHead } from './store';
import { meter, requestOf } from './usage';
import { settingsFiles, windows } from './window';

export const sessions: SessionReader = {
  list,
  identify: (file) => Promise.resolve(identityOf(file)),
  listSubagents,
  processOf,
  isPlanning: async (file) => (await loadRecords(file))?.map(isPlanPrompt).findLast((is) => is !== undefined) ?? false,
  transcript: rewrittenTranscript(loadRecords, {
    meter,
    conversation: { promptOf, eventsOf, passageReader: () => passagesOf },
    requestReader: () => requestOf,
    timeOf: (record) => numberAt(record, 'ts'),
  }),
  windows,
  windowFiles: settingsFiles,
  percent: cappedPercent,
};

function list(home: string, root: string): Promise<string[]> {
  const folder = sessionsFolder(home);
  return sessionsBelow(root, {
    home: folder,
    folders: statOf(folder) ? [folder] : [],
    transcriptOf: (entry) => fileIn(entry, MESSAGES),
    cwdOf: (file) => Promise.resolve(stringAt(manifestIn(path.dirname(file)), 'cwd')),
  });
}

function identityOf(file: string): Identity | 'subagent' | undefined {
  const head = transcriptHead(file);
  const agent = at(head, 'updated_at') === undefined ? undefined : stringAt(head, 'agent');
  if (agent === 'subagent' || agent === 'teammate') return 'subagent';
  const folder = path.dirname(file);
  const own = agent === 'lead' ? stringAt(head, 'sessionId') : undefined;
  const manifest = own === undefined ? manifestHead(file) : manifestIn(folder, own);
  const id = own ?? stringAt(manifest, 'session_id');
  // Only the manifest names the project, so that of a transcript that was copied alone cannot be determined.
  return id === undefined ? undefined : { id, cwd: stringAt(manifest, 'cwd') ?? folder };
}

/** A folder of copies may contain other sessions' transcripts too. */
function listSubagents(file: string): string[] {
  const [folder, identity] = [path.dirname(file), identityOf(file)];
  if (typeof identity !== 'object') return [];
  return namesIn(folder)
    .filter((name) => name.endsWith(MESSAGES))
    .map((name) => path.join(folder, name))
    .filter((other) => stringAt(transcriptHead(other), 'sessionId')?.startsWith(`${identity.id}__`));
}

/** The manifest's `pid` says nothing: it may be the hub's or the editor's, and a resumed session keeps the old one. */
function processOf(home: string, id: string): ProcessState {
  return at(manifestIn(path.join(sessionsFolder(home), id)), 'ended_at') ? 'gone' : 'unknown';
}
