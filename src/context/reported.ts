// Sessions of any other harness, which reports its own usage. Each has a small file with one report per line.
import path from 'node:path';
import { at, numberAt, stringAt } from '../base/json';
import { msg } from '../base/message';
import type { Agent, Identity, WindowSize } from './agent';
import { plainPercent, recordCompaction, recordReply, type Reading } from './reading';
import { findInHead, transcriptsNamedAfter } from './transcript-files';

export const REPORTS_FOLDER = 'reports';

export const reported: Agent = {
  id: 'reported',
  name: 'a harness that reports its use',
  home: { variable: 'BATON_HOME', folder: '.baton' },
  sessionVariable: 'BATON_SESSION_ID',
  shellVariables: [],
  compactTakesInstruction: false,
  compactionMark: '"epoch"',
  listTranscripts: (home, root) => transcriptsNamedAfter(path.join(home, REPORTS_FOLDER), root),
  identify,
  listSubagents: () => Promise.resolve([]),
  meter,
  eventsOf: () => [],
  promptOf: () => undefined,
  windows: ({ reported: stated }) => Promise.resolve(stated ? [windowOf(stated)] : []),
  percent: plainPercent,
};

async function identify(file: string): Promise<Identity | undefined> {
  const first = await findInHead(file, Infinity, (record) => record);
  const [name, id, cwd] = ['agent', 'session', 'root'].map((key) => stringAt(first, key));
  return name && id && cwd ? { name, id, cwd } : undefined;
}

function meter(reading: Reading, record: unknown): void {
  const [tokens, size, epoch] = [numberAt(record, 'tokens'), numberAt(record, 'window'), stringAt(record, 'epoch')];
  if (tokens === undefined || !size || epoch === undefined) return;
  if (epoch !== reading.compaction) recordCompaction(reading, epoch, null);
  recordReply(reading, tokens);
  reading.model = stringAt(record, 'model') ?? null;
  reading.reported = { size, tokens, model: reading.model, isAssumed: at(record, 'isAssumed') === true };
}

function windowOf({ size, isAssumed }: NonNullable<Reading['reported']>): WindowSize {
  return isAssumed
    ? { size, source: 'assumed', detail: msg`assumed: the Models API did not give it` }
    : { size, source: 'reported', detail: msg`reported by the harness` };
}
