// Claude Code's transcripts: `projects/<folder>/<session id>.jsonl` in its home.
import path from 'node:path';
import { at, stringAt } from '../../base/json';
import { folderStem, STEM_LIMIT, transcriptsIn, transcriptsNamedAfter } from '../common/files';
import { appendedTranscript } from '../common/transcript/appended';
import { findInHead, findLast } from '../common/transcript/json-lines';
import { plainPercent } from '../reading';
import type { Identity, SessionReader } from '../sessions';
import { eventsOf, passagesOf, promptOf, turnTracker } from './conversation';
import { processOf } from './processes';
import { settingsFiles } from './settings';
import { COMPACTION_MARK, meter } from './usage';
import { windows } from './window';

export const sessions: SessionReader = {
  list: (home, root) => transcriptsNamedAfter(path.join(home, 'projects'), root),
  identify,
  listSubagents: (file) => transcriptsIn(path.join(file.replace(/\.jsonl$/, ''), 'subagents')),
  processOf,
  transcript: appendedTranscript({
    meter,
    conversation: { promptOf, eventsOf, turnTracker, passageReader: () => passagesOf },
    compactionMark: COMPACTION_MARK,
    // `raw_max_tokens`, `custom-title` and `ai-title`. A search is faster if it starts with a rare byte, not a quote.
    persistentMarks: ['_max_tokens"', '-title"'],
  }),
  windows,
  windowFiles: settingsFiles,
  percent: plainPercent,
};

async function identify(file: string): Promise<Identity | 'subagent' | undefined> {
  // Also stop at another agent's header, to avoid reading its whole file.
  const first = await findInHead(file, Infinity, (record) =>
    (at(record, 'cwd') ?? at(record, 'payload', 'cwd') ?? at(record, 'projectHash')) == null ? undefined : record,
  );
  const cwd = stringAt(first, 'cwd');
  if (cwd === undefined) return undefined;
  if (at(first, 'isSidechain') === true) return 'subagent';
  // A forked session copies its parent's records, so an id in the file name is more reliable than theirs.
  const name = path.basename(file, '.jsonl');
  const id = /^[0-9a-f-]{36}$/.test(name) ? name : (stringAt(first, 'sessionId') ?? name);
  const folder = path.dirname(file);
  const isInOwnFolder = path.basename(folder).slice(0, STEM_LIMIT).toLowerCase() === folderStem(cwd);
  if (isInOwnFolder || path.basename(path.dirname(folder)) !== 'projects') return { id, cwd };
  // Entering a worktree moves the file to that worktree's folder.
  const moved = await findLast(file, '"relocatedCwd"', (record) => stringAt(record, 'relocatedCwd'));
  return { id, cwd: moved ?? cwd };
}
