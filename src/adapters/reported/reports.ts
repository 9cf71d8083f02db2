// Stores the context usage that a harness reports for its session. The `reported` agent reads these files.
import { appendFile, mkdir, readFile, rm, stat } from 'node:fs/promises';
import path from 'node:path';
import { writeAtomic } from '../../base/atomic-file';
import { BatonError, ifExists } from '../../base/errors';
import { numberAt, stringAt, tryParse } from '../../base/json';
import { msg, sentences } from '../../base/message';
import { batonHome } from '../../base/paths';
import { shortHash } from '../../git/repository';
import { folderStem, transcriptsIn } from '../common/files';
import { REPORTS_FOLDER } from './agent';

/** At this many reports, a session's file is trimmed to the newest ones, which are enough to compute the pace. */
const MOST_REPORTS = 100;
const KEPT_REPORTS = 12;
/** More sessions than the meter follows. */
const KEPT_SESSIONS = 40;
/** A drop below this share of the peak counts as a compaction. A smaller drop is noise, and must not warn again. */
const COMPACTED_BELOW = 0.9;

export interface UsageReport {
  agent: string;
  session: string;
  tokens: number;
  window: number;
  model?: string;
  /** The harness does not know its window. */
  isAssumed?: boolean;
}

export function reportsFolder(root: string): string {
  return path.resolve(batonHome(), REPORTS_FOLDER, `${folderStem(root)}-${shortHash(root)}`);
}

/** `root` is the project's real path. Returns the session's file. */
export async function recordReport(root: string, report: UsageReport): Promise<string> {
  requireValid(report);
  const { agent, session, tokens, window } = report;
  // The names are hashed, so that they cannot escape the folder or make the path too long.
  const folder = reportsFolder(root);
  const file = path.join(folder, `${shortHash(`${agent}\n${session}`)}.jsonl`);
  const lines = ((await ifExists(readFile(file, 'utf8'))) ?? '').split('\n').filter((line) => tryParse(line));
  const last = tryParse(lines.at(-1) ?? '');
  const peak = numberAt(last, 'peak') ?? Infinity;
  const isSameEpoch = tokens >= peak * COMPACTED_BELOW && peak <= window;
  const line = JSON.stringify({
    timestamp: new Date(),
    agent,
    session,
    root,
    tokens,
    window,
    isAssumed: report.isAssumed,
    model: report.model ?? stringAt(last, 'model'),
    peak: isSameEpoch ? Math.max(peak, tokens) : tokens,
    epoch: (isSameEpoch && stringAt(last, 'epoch')) || crypto.randomUUID(),
  });

  await mkdir(folder, { recursive: true, mode: 0o700 });
  // Each line starts with a line break, in case the previous write was incomplete.
  if (lines.length < MOST_REPORTS) await appendFile(file, `\n${line}`, { mode: 0o600 });
  else await writeAtomic(file, [...lines.slice(-KEPT_REPORTS), line].join('\n'));
  if (lines.length === 0) await deleteOldSessions(folder);
  return file;
}

function requireValid({ agent, session, tokens, window, model }: UsageReport): void {
  const isLine = (text: string): boolean => /^[^\p{C}\p{Zl}\p{Zp}]{1,200}$/u.test(text) && text.trim() !== '';
  const faults = [
    // The name is shown in the status bar and written into the notes.
    !/^[\p{L}\p{N}][\p{L}\p{N} ._+-]{0,39}$/u.test(agent) &&
      msg`--agent takes a name of up to 40 letters, digits, spaces, dots and dashes, such as “aider”.`,
    !isLine(session) && msg`--session takes an id of 1 to 200 printable characters.`,
    model !== undefined && !isLine(model) && msg`--model takes a name of 1 to 200 printable characters.`,
    !(Number.isSafeInteger(tokens) && tokens >= 0) && msg`--tokens takes a whole number, such as 120000.`,
    !(Number.isSafeInteger(window) && window > 0) && msg`--window takes a whole number above 0, such as 200000.`,
    tokens > window &&
      msg`--tokens (${tokens}) exceeds --window (${window}). Give what is in context now, not a total.`,
  ];
  const fault = faults.find((found) => found !== false);
  if (fault) throw new BatonError('usage', sentences(fault, msg`Nothing was recorded.`));
}

async function deleteOldSessions(folder: string): Promise<void> {
  const dated = await Promise.all(
    transcriptsIn(folder).map(async (file) => ({ file, time: (await ifExists(stat(file)))?.mtimeMs ?? 0 })),
  );
  for (const { file } of dated.sort((a, b) => b.time - a.time).slice(KEPT_SESSIONS)) await rm(file, { force: true });
}
