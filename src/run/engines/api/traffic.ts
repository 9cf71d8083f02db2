// What each of a run's requests has cost, in bytes, time and tokens.
import { readFile } from 'node:fs/promises';
import path from 'node:path';
import type { Timing } from '../../../anthropic/request';
import { median, sum } from '../../../base/aggregate';
import { ifExists } from '../../../base/errors';
import { numberAt, tryParse } from '../../../base/json';
import { msg, plural, type Text } from '../../../base/message';
import type { Project } from '../../../git/project';
import { conversationsFolder } from '../../../journal/conversations';
import { appendRecord } from '../../../journal/lines';

const FORMAT = 1;

/** `whole` uses no thread. `created` starts a thread, and `replayed` starts a new one in mid-conversation. */
const KINDS = { whole: msg`whole`, created: msg`created`, continued: msg`continued`, replayed: msg`replayed` };
export type RequestKind = keyof typeof KINDS;

export interface TokenCounts {
  input: number;
  cacheWrite: number;
  cacheRead: number;
  output: number;
}

export interface RequestStats extends Timing {
  session: string;
  kind: RequestKind;
  /** Why the request got no reply. */
  failure: string | null;
  tokens: TokenCounts | null;
  dropped: { path: string; reason: string }[];
}

/** The times are medians, of the requests that got a reply. */
type Totals = Record<'count' | 'failed' | 'bytes', number> & Record<Exclude<keyof Timing, 'bytes'>, number | null>;

export interface Traffic {
  requests: Record<RequestKind, Totals>;
  tokens: TokenCounts;
  /** The number of dropped thinking blocks, by the service's reason. */
  dropped: Record<string, number>;
  /** How often the service has refused a request because of its thinking. */
  mismatches: number;
  file: string;
}

export const MISMATCH = 'binding_mismatch';

function fileOf(project: Project, run: string): string {
  return path.join(conversationsFolder(project, run), 'requests.jsonl');
}

export function recordRequest(project: Project, run: string, request: RequestStats): Promise<void> {
  return appendRecord(fileOf(project, run), { v: FORMAT, time: new Date(), ...request });
}

export async function readTraffic(project: Project, run: string): Promise<Traffic> {
  const file = fileOf(project, run);
  const lines = ((await ifExists(readFile(file, 'utf8'))) ?? '').split('\n');
  const all = lines.map(tryParse).filter((record) => numberAt(record, 'v') === FORMAT) as RequestStats[];
  const tokens = (name: keyof TokenCounts): number => sum(all.map((request) => request.tokens?.[name] ?? 0));
  const totals = Object.keys(KINDS).map((kind) => [kind, totalsOf(all.filter((request) => request.kind === kind))]);
  // The service drops the same block again from each later request.
  const blocks = new Map(
    all.flatMap(({ session, dropped }) => dropped.map((block) => [`${session} ${block.path}`, block.reason])),
  );
  const dropped: Traffic['dropped'] = {};
  for (const reason of blocks.values()) dropped[reason] = (dropped[reason] ?? 0) + 1;
  return {
    requests: Object.fromEntries(totals) as Traffic['requests'],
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

export function trafficLines({ requests, tokens, dropped, mismatches }: Traffic): Text[] {
  const time = (ms: number | null): Text => (ms === null ? msg`unknown` : msg`${Math.round(ms)} ms`);
  const used = Object.entries(requests).filter(([, { count }]) => count > 0);
  const kinds = used.map(([kind, { count, failed, bytes, uploadMs, firstTokenMs, totalMs }]) => {
    const total = msg`${`${count} `}${KINDS[kind as RequestKind]}`;
    const label = failed > 0 ? msg`${total} (${failed} got no reply)` : total;
    return msg`${label}: ${Math.ceil(bytes / 1000)} KB sent. Medians: upload ${time(uploadMs)}, first token ${time(firstTokenMs)}, completion ${time(totalMs)}.`;
  });
  return [
    ...kinds,
    msg`Tokens: ${tokens.input} in, ${tokens.cacheRead} read from the cache, ${tokens.cacheWrite} written to it, ${tokens.output} out.`,
    msg`Dropped thinking blocks: ${describeDropped(dropped) || msg`none`}.`,
    ...(mismatches > 0 ? [msg`The service refused ${plural(mismatches, 'request')} for a thinking mismatch.`] : []),
  ];
}

export function describeDropped(dropped: Traffic['dropped']): string {
  return Object.entries(dropped)
    .map(([reason, count]) => `${count} (${reason})`)
    .join(', ');
}

function totalsOf(requests: readonly RequestStats[]): Totals {
  const answered = requests.filter(({ failure }) => failure === null);
  const medianOf = (name: keyof Timing): number | null => median(answered.flatMap((request) => request[name] ?? []));
  return {
    count: requests.length,
    failed: requests.length - answered.length,
    bytes: sum(requests.map(({ bytes }) => bytes)),
    uploadMs: medianOf('uploadMs'),
    firstTokenMs: medianOf('firstTokenMs'),
    totalMs: medianOf('totalMs'),
  };
}
