// Stores what a harness states about its session, where `reported.ts` reads it.
import { appendFile, mkdir, readFile, rm, stat } from 'node:fs/promises';
import path from 'node:path';
import { writeAtomic } from '../base/atomic-file';
import { BatonError, ifExists } from '../base/errors';
import { numberAt, stringAt, tryParse } from '../base/json';
import { batonHome } from '../base/paths';
import { shortHash } from '../git/repository';
import { REPORTS_FOLDER } from './reported';
import { folderStem, transcriptsIn } from './transcript-folders';

/** A session's file is cut back to its newest reports, which give the pace, when it has this many. */
const MOST_REPORTS = 100;
const KEPT_REPORTS = 12;
/** More than the meter follows. */
const KEPT_SESSIONS = 40;
/** A fall below this share of the peak counts as a compaction. A smaller one is noise, and must not warn again. */
const COMPACTED_BELOW = 0.9;

export interface Report {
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

/** `root` is the project's real path. Returns the file that holds the session. */
export async function recordReport(root: string, report: Report): Promise<string> {
  requireValid(report);
  const { agent, session, tokens, window } = report;
  // The names are hashed, so that none can lead out of the folder or be too long for it.
  const folder = reportsFolder(root);
  const file = path.join(folder, `${shortHash(`${agent}\n${session}`)}.jsonl`);
  const lines = ((await ifExists(readFile(file, 'utf8'))) ?? '').split('\n').filter((line) => tryParse(line));
  const last = tryParse(lines.at(-1) ?? '');
  const peak = numberAt(last, 'peak') ?? Infinity;
  const goesOn = tokens >= peak * COMPACTED_BELOW && peak <= window;
  const line = JSON.stringify({
    timestamp: new Date(),
    agent,
    session,
    root,
    tokens,
    window,
    isAssumed: report.isAssumed,
    model: report.model ?? stringAt(last, 'model'),
    peak: goesOn ? Math.max(peak, tokens) : tokens,
    epoch: (goesOn && stringAt(last, 'epoch')) || crypto.randomUUID(),
  });

  await mkdir(folder, { recursive: true, mode: 0o700 });
  // Each line begins with its own line end, in case the last was torn.
  if (lines.length < MOST_REPORTS) await appendFile(file, `\n${line}`, { mode: 0o600 });
  else await writeAtomic(file, [...lines.slice(-KEPT_REPORTS), line].join('\n'));
  if (lines.length === 0) await forgetOldSessions(folder);
  return file;
}

function requireValid({ agent, session, tokens, window, model }: Report): void {
  const isLine = (text: string): boolean => /^[^\p{C}\p{Zl}\p{Zp}]{1,200}$/u.test(text) && text.trim() !== '';
  const faults = [
    // The name is shown in the status bar and written into the notes.
    !/^[\p{L}\p{N}][\p{L}\p{N} ._+-]{0,39}$/u.test(agent) &&
      '--agent takes a name of up to 40 letters, digits, spaces, dots and dashes, such as “aider”.',
    !isLine(session) && '--session takes an id of 1 to 200 printable characters.',
    model !== undefined && !isLine(model) && '--model takes a name of 1 to 200 printable characters.',
    !(Number.isSafeInteger(tokens) && tokens >= 0) && '--tokens takes a whole number, such as 120000.',
    !(Number.isSafeInteger(window) && window > 0) && '--window takes a whole number above 0, such as 200000.',
    tokens > window && `--tokens (${tokens}) exceeds --window (${window}). Give what is in context now, not a total.`,
  ];
  const fault = faults.find((found) => found !== false);
  if (fault) throw new BatonError('usage', `${fault} Nothing was recorded.`);
}

async function forgetOldSessions(folder: string): Promise<void> {
  const dated = await Promise.all(
    (await transcriptsIn(folder)).map(async (file) => ({ file, time: (await ifExists(stat(file)))?.mtimeMs ?? 0 })),
  );
  for (const { file } of dated.sort((a, b) => b.time - a.time).slice(KEPT_SESSIONS)) await rm(file, { force: true });
}
