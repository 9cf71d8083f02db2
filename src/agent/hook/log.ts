// The log of hook failures, which must not be shown to the agent.
import { appendFile, mkdir, readFile, rename, stat } from 'node:fs/promises';
import path from 'node:path';
import { writeAtomic } from '../../base/atomic-file';
import { ifExists, messageOf } from '../../base/errors';
import { batonHome } from '../../base/paths';
import { oneLine, splitLines } from '../../base/text';

const MOST_BYTES = 256 * 1024;

export function hookLog(): string {
  return path.join(batonHome(), 'hooks.log');
}

export async function logFailure(folder: string, event: string, error: unknown): Promise<void> {
  const file = hookLog();
  try {
    await mkdir(path.dirname(file), { recursive: true, mode: 0o700 });
    if (((await ifExists(stat(file)))?.size ?? 0) > MOST_BYTES) await rename(file, `${file}.old`);
    const line = [new Date().toISOString(), folder, event, messageOf(error)].map(oneLine).join('\t');
    await appendFile(file, `${line}\n`, { mode: 0o600 });
  } catch {
    // A failure to log cannot be reported anywhere.
  }
}

export async function lastFailure(folder: string): Promise<{ time: string; message: string } | undefined> {
  const lines = (await readFile(hookLog(), 'utf8').catch(() => '')).split('\n').map((line) => line.split('\t'));
  const [time, , event = '', message = ''] = lines.findLast(([, where]) => where === oneLine(folder)) ?? [];
  return time === undefined ? undefined : { time, message: `${event}: ${message}` };
}

export async function deleteFailures(folder: string): Promise<void> {
  for (const file of [hookLog(), `${hookLog()}.old`]) {
    const lines = splitLines((await ifExists(readFile(file, 'utf8'))) ?? '');
    const others = lines.filter((line) => line.split('\t')[1] !== oneLine(folder));
    if (others.length < lines.length) await writeAtomic(file, others.join(''));
  }
}
