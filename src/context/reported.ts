// Sessions of any other harness, which states its own use. `report.ts` writes a small file for each, a line a report.
import path from 'node:path';
import { at, numberAt, stringAt } from '../base/json';
import type { Agent, Identity, WindowSize } from './agent';
import { plainPercent, recordCompaction, recordReply, type Reading } from './reading';
import { findInHead } from './records';
import { transcriptsNamedAfter } from './transcript-folders';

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
    ? { size, source: 'assumed', detail: 'assumed: the Models API did not give it' }
    : { size, source: 'reported', detail: 'reported by the harness' };
}
