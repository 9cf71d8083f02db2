// Claude Code's transcripts: `projects/<folder>/<session id>.jsonl` in its home.
import path from 'node:path';
import { at, stringAt } from '../../base/json';
import { folderStem, namesIn, STEM_LIMIT, transcriptsIn, transcriptsNamedAfter } from '../common/files';
import { sessionsBelow } from '../common/session-index';
import { appendedTranscript } from '../common/transcript/appended';
import { findInHead, findLast } from '../common/transcript/json-lines';
import { plainPercent } from '../reading';
import type { Identity, SessionReader } from '../sessions';
import { eventsOf, passagesOf, promptOf, turnTracker } from './conversation';
import { processOf } from './processes';
import { settingsFiles } from './settings';
import { COMPACTION_MARK, meter, requestOf } from './usage';
import { windows } from './window';

/** The name of a folder that is derived from an absolute path. CLAUDE_CODE_PROJECT_DIR_NAME gives it any other name. */
const NAMED_AFTER_PATH = /^(?:-|[a-z]--)/i;

const MOST_STRANGERS = 10;

export const sessions: SessionReader = {
  list,
  identify,
  listSubagents: (file) => transcriptsIn(path.join(file.replace(/\.jsonl$/, ''), 'subagents')),
  processOf,
  transcript: appendedTranscript({
    meter,
    conversation: { promptOf, eventsOf, turnTracker, passageReader: () => passagesOf },
    requestReader: () => requestOf,
    compactionMark: COMPACTION_MARK,
    // `raw_max_tokens`, both titles and `compact_boundary`. A search is faster if it does not start with a quote.
    persistentMarks: ['_max_tokens"', '-title"', '_boundary"'],
  }),
  windows,
  windowFiles: settingsFiles,
  percent: plainPercent,
};

/** Only the agent's shell may have the variable that renames a folder, so every renamed folder is searched. */
async function list(home: string, root: string): Promise<string[]> {
  const projects = path.join(home, 'projects');
  const renamed = await sessionsBelow(root, {
    home,
    folders: namesIn(projects)
      .filter((name) => !NAMED_AFTER_PATH.test(name) && !name.startsWith('.'))
      .map((name) => path.join(projects, name)),
    transcriptOf: (entry) => (entry.endsWith('.jsonl') ? entry : undefined),
    cwdOf: async (file) => stringAt(await headerOf(file), 'cwd'),
  });
  return [...new Set([...transcriptsNamedAfter(projects, root), ...renamed])];
}

/** The first record with a folder. Bookkeeping may come before it, but many records of other kinds mean another format. */
function headerOf(file: string): Promise<unknown> {
  let strangers = 0;
  return findInHead(file, Infinity, (record) => {
    if (at(record, 'cwd') != null && at(record, 'type') !== undefined) return record;
    const isBookkeeping = ['sessionId', 'messageId', 'leafUuid'].some((key) => at(record, key) !== undefined);
    return isBookkeeping || ++strangers < MOST_STRANGERS ? undefined : null;
  });
}

async function identify(file: string): Promise<Identity | 'subagent' | undefined> {
  const first = await headerOf(file);
  const cwd = stringAt(first, 'cwd');
  if (cwd === undefined) return undefined;
  if (at(first, 'isSidechain') === true) return 'subagent';
  // A forked session copies its parent's records, so an id in the file name is more reliable than theirs.
  const name = path.basename(file, '.jsonl');
  const id = /^[0-9a-f-]{36}$/.test(name) ? name : (stringAt(first, 'sessionId') ?? name);
  const folder = path.basename(path.dirname(file));
  const isOthers = NAMED_AFTER_PATH.test(folder) && folder.slice(0, STEM_LIMIT).toLowerCase() !== folderStem(cwd);
  if (!isOthers || path.basename(path.resolve(file, '../..')) !== 'projects') return { id, cwd };
  // Entering a worktree moves the file to that worktree's folder.
  const moved = await findLast(file, '"relocatedCwd"', (record) => stringAt(record, 'relocatedCwd'));
  return { id, cwd: moved ?? cwd };
}
