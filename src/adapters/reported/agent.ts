// Sessions of any other harness, which reports its own usage. Each has a small file with one report per line.
import path from 'node:path';
import { at, numberAt, stringAt } from '../../base/json';
import { msg } from '../../base/message';
import type { Agent } from '../agent';
import { transcriptsNamedAfter } from '../common/files';
import { appendedTranscript } from '../common/transcript/appended';
import { firstRecord } from '../common/transcript/json-lines';
import { plainPercent, recordCompaction, recordReply, type Reading } from '../reading';
import type { Identity, WindowSize } from '../sessions';

export const REPORTS_FOLDER = 'reports';
export const SESSION_VARIABLE = 'BATON_SESSION_ID';

export const reported: Agent = {
  id: 'reported',
  name: 'a harness that reports its use',
  home: { variable: 'BATON_HOME', folder: '.baton' },
  sessions: {
    list: (home, root) => transcriptsNamedAfter(path.join(home, REPORTS_FOLDER), root),
    identify,
    transcript: appendedTranscript({ meter, compactionMark: '"epoch"' }),
    windows: ({ reported: stated }) => (stated ? [windowOf(stated)] : []),
    percent: plainPercent,
  },
  shell: { sessionVariable: SESSION_VARIABLE, variables: [] },
  files: { own: [] },
  startAfresh: 'run /clear',
};

async function identify(file: string): Promise<Identity | undefined> {
  const first = await firstRecord(file);
  const [name, id, cwd] = ['agent', 'session', 'root'].map((key) => stringAt(first, key));
  return name && id && cwd ? { name, id, cwd, isFallback: true } : undefined;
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
