// Finds the rollouts of a session's subagents. Each names its parent in its header, and was written while the parent ran.
import { ifExists } from '../../base/errors';
import { at, stringAt } from '../../base/json';
import { statOf } from '../common/files';
import { firstRecord } from '../common/transcript/json-lines';
import { rolloutsBetween } from './rollouts';

interface Child {
  file: string;
  id: string;
  parent: string | undefined;
}

/** By file. A header never changes, and the sessions of one day have the same candidates. */
const examined = new Map<string, Child[]>();

export function isSubagent(header: unknown): boolean {
  return (
    stringAt(header, 'payload', 'thread_source') === 'subagent' ||
    at(header, 'payload', 'source', 'subagent') !== undefined
  );
}

/** `rollouts` are the parts of one session. The result includes the subagents that its subagents started. */
export async function subagentsOf(rollouts: readonly string[]): Promise<string[]> {
  const threads = new Set<string | undefined>();
  const candidates = new Set<string>();
  for (const file of rollouts) {
    const header = await ifExists(firstRecord(file));
    const end = statOf(file)?.mtimeMs ?? 0;
    threads.add(stringAt(header, 'payload', 'id') ?? file);
    for (const other of rolloutsBetween(file, Date.parse(stringAt(header, 'timestamp') ?? '') || end, end)) {
      candidates.add(other);
    }
  }
  const children: Child[] = [];
  for (const file of candidates) children.push(...(await childIn(file)));
  // A set's loop also visits what is added during it.
  for (const thread of threads) {
    for (const { id, parent } of children) if (parent === thread) threads.add(id);
  }
  return children.filter(({ parent }) => threads.has(parent)).map(({ file }) => file);
}

/** Empty unless the file is a subagent's. */
async function childIn(file: string): Promise<Child[]> {
  const header = examined.has(file) ? undefined : await firstRecord(file).catch(() => undefined);
  if (header !== undefined) {
    const id = stringAt(header, 'payload', 'id') ?? file;
    examined.set(file, isSubagent(header) ? [{ file, id, parent: parentOf(header) }] : []);
  }
  return examined.get(file) ?? [];
}

function parentOf(header: unknown): string | undefined {
  const meta = at(header, 'payload');
  return (
    stringAt(meta, 'source', 'subagent', 'thread_spawn', 'parent_thread_id') ??
    stringAt(meta, 'parent_thread_id') ??
    stringAt(meta, 'session_id')
  );
}
