// Finds programs that can run the command line. This happens at an install, so that a launcher need not check versions.
import { execFile } from 'node:child_process';
import { realpath, stat } from 'node:fs/promises';
import path from 'node:path';
import { findExecutable } from './executable';
import { at, tryParse } from './json';
import { isNewEnough } from './node-version';

const PROBE_MS = 5000;

export interface Runtime {
  file: string;
  /** `electron` is a desktop editor. An `unusable` one is remembered only so that it is not started again. */
  kind: 'node' | 'electron' | 'unusable';
  /** Changes when the file is replaced, perhaps by an older version. */
  stamp: string;
}

/** The parts of `process` that identify a runtime. */
export interface Installer {
  execPath: string;
  versions: { node: string; electron?: string };
}

/** Those of `known` that are still there, and the installer's own. Plain Node comes first, because it starts faster. */
export async function findRuntimes(known: Runtime[], installer: Installer): Promise<Runtime[]> {
  const checked = await Promise.all(known.map(async (runtime) => ((await isUnchanged(runtime)) ? [runtime] : [])));
  const runtimes = [...checked.flat(), ...(await runtimeOf(installer))];
  if (!runtimes.some(({ kind }) => kind === 'node')) runtimes.push(...(await nodeOnPath(runtimes)));
  // The order is otherwise kept, so that two editors do not take turns to rewrite the launcher.
  return runtimes
    .filter(({ file }, index) => runtimes.findIndex((other) => other.file === file) === index)
    .sort((a, b) => Number(b.kind === 'node') - Number(a.kind === 'node'));
}

/** Leaves out whatever is damaged, because an install finds runtimes again. */
export function parseRuntimes(json: string): Runtime[] {
  const list = tryParse(json);
  return (Array.isArray(list) ? list : []).flatMap((entry: unknown) => {
    const [file, stamp] = [at(entry, 'file'), at(entry, 'stamp')];
    const kind = (['node', 'electron', 'unusable'] as const).find((name) => name === at(entry, 'kind'));
    return kind && typeof file === 'string' && typeof stamp === 'string' ? [{ file, kind, stamp }] : [];
  });
}

async function isUnchanged({ file, kind, stamp }: Runtime): Promise<boolean> {
  const now = await stampOf(file);
  // An editor updates itself in place, and only to a newer version.
  return kind === 'electron' ? now !== undefined : now === stamp;
}

async function runtimeOf({ execPath, versions }: Installer): Promise<Runtime[]> {
  // A version manager can point a link at another version.
  const file = await realpath(execPath).catch(() => execPath);
  const stamp = await stampOf(file);
  return stamp && isNewEnough(versions.node) ? [{ file, kind: versions.electron ? 'electron' : 'node', stamp }] : [];
}

/** Asks the `node` on the PATH for its own path too, because a version manager's shim chooses a version by folder. */
async function nodeOnPath(known: Runtime[]): Promise<Runtime[]> {
  const file = await findExecutable(process.platform === 'win32' ? 'node.exe' : 'node');
  const stamp = file && (await stampOf(file));
  if (!file || !stamp || known.some((runtime) => runtime.file === file)) return [];
  const answer = await new Promise<unknown>((resolve) => {
    const args = ['-p', 'JSON.stringify({ execPath: process.execPath, versions: process.versions })'];
    const options = { cwd: path.dirname(file), timeout: PROBE_MS, windowsHide: true };
    execFile(file, args, options, (_, output) => resolve(tryParse(output)));
  }).catch(() => undefined);
  const [execPath, node] = [at(answer, 'execPath'), at(answer, 'versions', 'node')];
  const isPlain = typeof execPath === 'string' && typeof node === 'string' && !at(answer, 'versions', 'electron');
  const found = isPlain ? await runtimeOf({ execPath, versions: { node } }) : [];
  return found.length > 0 ? found : [{ file, kind: 'unusable', stamp }];
}

function stampOf(file: string): Promise<string | undefined> {
  return stat(file).then(
    ({ size, mtimeMs }) => `${size} ${mtimeMs}`,
    () => undefined,
  );
}
