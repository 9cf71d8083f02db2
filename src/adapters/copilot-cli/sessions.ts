// Finds and identifies Copilot CLI's sessions.
import path from 'node:path';
import { ifExists } from '../../base/errors';
import { at, stringAt, tryParse } from '../../base/json';
import { namesIn, textOf } from '../common/files';
import { stateOfAny, stateOfProcess } from '../common/process-state';
import { sessionsBelow } from '../common/session-index';
import { appendedTranscript } from '../common/transcript/appended';
import { findInHead, findLast } from '../common/transcript/json-lines';
import { cappedPercent } from '../reading';
import type { Identity, ProcessState, SessionReader } from '../sessions';
import { eventsOf, passagesOf, promptOf, turnTracker } from './conversation';
import { kindOf } from './records';
import { sessionFolder, storeIn, transcriptIn } from './store';
import { COMPACTION_MARK, meter, requestOf } from './usage';
import { windows } from './window';

const HEADER_BYTES = 32 * 1024;

export const sessions: SessionReader = {
  list,
  identify,
  processOf,
  isPlanning,
  // A rewind replaces the file with a shorter one, which is then read afresh.
  transcript: appendedTranscript({
    meter,
    conversation: { promptOf, eventsOf, turnTracker, passageReader: () => passagesOf },
    requestReader: () => requestOf,
    compactionMark: COMPACTION_MARK,
    persistentMarks: ['compaction_start"'],
  }),
  windows,
  percent: cappedPercent,
};

function list(home: string, root: string): Promise<string[]> {
  return sessionsBelow(root, {
    home,
    folders: [storeIn(home)],
    transcriptOf: (entry) => (path.basename(entry).startsWith('.') ? undefined : transcriptIn(entry)),
    cwdOf: async (file) => (await ifExists(identify(file)))?.cwd ?? workspaceOf(path.dirname(file)),
  });
}

async function identify(file: string): Promise<Identity | undefined> {
  const header = await findInHead(file, HEADER_BYTES, (record) => record);
  const data = stringAt(header, 'type') === 'session.start' ? at(header, 'data') : undefined;
  const [id, cwd] = [stringAt(data, 'sessionId'), stringAt(data, 'context', 'cwd')];
  // Copilot Chat writes a transcript of the same format for its hooks.
  return id && cwd && at(data, 'vscodeVersion') === undefined ? { id, cwd } : undefined;
}

/** The working folder of a session that is still waiting for its first prompt. */
function workspaceOf(folder: string): string | undefined {
  const value = /^cwd: (.+)/m.exec(textOf(path.join(folder, 'workspace.yaml')))?.[1];
  if (value?.startsWith('"')) return stringAt(tryParse(value));
  return value?.startsWith("'") ? value.slice(1, -1).replaceAll("''", "'") : value;
}

/** Each process that has the session open keeps a lock file in its folder. The file remains if the process is killed. */
function processOf(home: string, id: string): ProcessState {
  const states = namesIn(sessionFolder(home, id))
    .flatMap((name) => /^inuse\.(\d+)\.lock$/.exec(name)?.[1] ?? [])
    .map((pid) => stateOfProcess(Number(pid)));
  return stateOfAny(states);
}

/** A prompt names its mode, unless that is the usual one. */
async function isPlanning(file: string): Promise<boolean> {
  const mode = await findLast(file, '{', (record) => {
    if (kindOf(record) === 'session.mode_changed') return stringAt(record, 'data', 'newMode');
    return promptOf(record) === undefined ? undefined : (stringAt(record, 'data', 'agentMode') ?? 'interactive');
  });
  return mode === 'plan';
}
