// The sessions that the plugin has recorded.
import path from 'node:path';
import { ifExists } from '../../base/errors';
import { stringAt } from '../../base/json';
import { msg } from '../../base/message';
import { isInside } from '../../base/paths';
import type { AgentId } from '../agent';
import { namesIn, textOf, transcriptsIn, transcriptsNamedAfter } from '../common/files';
import { stateOfProcess } from '../common/process-state';
import { appendedTranscript } from '../common/transcript/appended';
import { findInHead } from '../common/transcript/json-lines';
import { plainPercent } from '../reading';
import type { Identity, ProcessState, SessionReader } from '../sessions';
import { eventsOf, passagesOf, promptOf, turnTracker } from './conversation';
import { markOf } from './records';
import { pidFile, sessionFolder } from './store';
import { meter, requestOf } from './usage';

const HEADER_BYTES = 16 * 1024;

export function recordedSessions(agent: AgentId, name: string): SessionReader {
  const detail = msg`where ${name} compacts, or the model’s limit if it does not`;
  return {
    list: (home, root) => transcriptsNamedAfter(path.join(home, agent), root),
    identify: (file) => identify(agent, file),
    staysOpen: true,
    listSubagents: (file) => transcriptsIn(sessionFolder(file)),
    processOf: (home, id) => processOf(path.join(home, agent), id),
    transcript: appendedTranscript({
      meter,
      conversation: { promptOf, eventsOf, turnTracker, passageReader: () => passagesOf },
      requestReader: () => requestOf,
      compactionMark: markOf('compaction'),
      persistentMarks: [markOf('title'), markOf('compaction')],
    }),
    windows: ({ reported }) => (reported ? [{ size: reported.size, source: 'reported', detail, isSoft: true }] : []),
    percent: plainPercent,
  };
}

async function identify(agent: AgentId, file: string): Promise<Identity | 'subagent' | undefined> {
  const first = await findInHead(file, HEADER_BYTES, (record) => record);
  const [id, cwd] = [stringAt(first, 'id'), stringAt(first, 'folder')];
  if (stringAt(first, 'recordedIn') !== agent || !id || !cwd) return undefined;
  return stringAt(first, 'parent') ? 'subagent' : { id, cwd };
}

function processOf(store: string, id: string): ProcessState {
  const pids = namesIn(store).map((folder) => textOf(pidFile(path.join(store, folder, id))));
  return stateOfProcess(Number(pids.find(Boolean)) || 0);
}

/** The folders with the records of `root` and the folders below it. A name alone could be another project's. */
export async function recordFolders(agent: AgentId, home: string, root: string): Promise<string[]> {
  const folders = new Set<string>();
  for (const file of transcriptsNamedAfter(path.join(home, agent), root)) {
    const identity = await ifExists(identify(agent, file));
    if (typeof identity === 'object' && isInside(root, identity.cwd)) folders.add(path.dirname(file));
  }
  return [...folders];
}
