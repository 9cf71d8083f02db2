// What each of a run's requests has cost, in bytes, time and tokens.
import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { appendRecord } from '../../../base/append-record';
import { ifExists } from '../../../base/errors';
import { numberAt, tryParse } from '../../../base/json';
import { median, sum } from '../../../base/numbers';
import { plural } from '../../../base/text';
import type { Timing } from '../../../claude/exchange';
import type { Project } from '../../../git/project';
import { conversationsFolder } from '../../../journal/conversations';

const FORMAT = 1;

/** `whole` has no thread. `created` opens one, and `replayed` opens another in mid-conversation. */
const KINDS = ['whole', 'created', 'continued', 'replayed'] as const;
export type RequestKind = (typeof KINDS)[number];

export interface Tokens {
  input: number;
  cacheWrite: number;
  cacheRead: number;
  output: number;
}

export interface RequestRecord extends Timing {
  session: string;
  kind: RequestKind;
  /** Why it got no reply. */
  failure: string | null;
  tokens: Tokens | null;
  dropped: { path: string; reason: string }[];
}

/** The times are medians, of the requests that got a reply. */
type Totals = Record<'count' | 'failed' | 'bytes', number> & Record<Exclude<keyof Timing, 'bytes'>, number | null>;

export interface Traffic {
  requests: Record<RequestKind, Totals>;
  tokens: Tokens;
  /** Thinking blocks, by the service's reason. */
  dropped: Record<string, number>;
  /** How often the service has refused a request because of its thinking. */
  mismatches: number;
  file: string;
}

export const MISMATCH = 'binding_mismatch';

function fileOf(project: Project, run: string): string {
  return path.join(conversationsFolder(project, run), 'requests.jsonl');
}

export function recordRequest(project: Project, run: string, request: RequestRecord): Promise<void> {
  return appendRecord(fileOf(project, run), { v: FORMAT, time: new Date(), ...request });
}

export async function readTraffic(project: Project, run: string): Promise<Traffic> {
  const file = fileOf(project, run);
  const lines = ((await ifExists(readFile(file, 'utf8'))) ?? '').split('\n');
  const all = lines.map(tryParse).filter((record) => numberAt(record, 'v') === FORMAT) as RequestRecord[];
  const tokens = (name: keyof Tokens): number => sum(all.map((request) => request.tokens?.[name] ?? 0));
  const totals = (kind: RequestKind): Totals => totalsOf(all.filter((request) => request.kind === kind));
  // The service drops the same block again from each later request.
  const blocks = new Map(
    all.flatMap(({ session, dropped }) => dropped.map((block) => [`${session} ${block.path}`, block.reason])),
  );
  const dropped: Traffic['dropped'] = {};
  for (const reason of blocks.values()) dropped[reason] = (dropped[reason] ?? 0) + 1;
  return {
    requests: {
      whole: totals('whole'),
      created: totals('created'),
      continued: totals('continued'),
      replayed: totals('replayed'),
    },
    tokens: {
      input: tokens('input'),
      cacheWrite: tokens('cacheWrite'),
      cacheRead: tokens('cacheRead'),
      output: tokens('output'),
    },
    dropped,
    mismatches: all.filter(({ failure }) => failure === MISMATCH).length,
    file,
  };
}

export function trafficLines({ requests, tokens, dropped, mismatches }: Traffic): string[] {
  const time = (ms: number | null): string => (ms === null ? 'unknown' : `${Math.round(ms)} ms`);
  const kinds = KINDS.filter((kind) => requests[kind].count > 0).map((kind) => {
    const { count, failed, bytes, uploadMs, firstTokenMs, totalMs } = requests[kind];
    const medians = `upload ${time(uploadMs)}, first token ${time(firstTokenMs)}, completion ${time(totalMs)}`;
    return `${count} ${kind}${failed > 0 ? ` (${failed} got no reply)` : ''}: ${Math.ceil(bytes / 1000)} KB sent. Medians: ${medians}.`;
  });
  return [
    ...kinds,
    `Tokens: ${tokens.input} in, ${tokens.cacheRead} read from the cache, ${tokens.cacheWrite} written to it, ${tokens.output} out.`,
    `Dropped thinking blocks: ${describeDropped(dropped) || 'none'}.`,
    ...(mismatches > 0 ? [`The service refused ${plural(mismatches, 'request')} for a thinking mismatch.`] : []),
  ];
}

export function describeDropped(dropped: Traffic['dropped']): string {
  return Object.entries(dropped)
    .map(([reason, count]) => `${count} (${reason})`)
    .join(', ');
}

function totalsOf(requests: readonly RequestRecord[]): Totals {
  const answered = requests.filter(({ failure }) => failure === null);
  const usual = (name: keyof Timing): number | null => median(answered.flatMap((request) => request[name] ?? []));
  return {
    count: requests.length,
    failed: requests.length - answered.length,
    bytes: sum(requests.map(({ bytes }) => bytes)),
    uploadMs: usual('uploadMs'),
    firstTokenMs: usual('firstTokenMs'),
    totalMs: usual('totalMs'),
  };
}
