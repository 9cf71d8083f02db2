// Which folders a workspace's storage belongs to. A chat does not name its folder, and only the editor knows where its
// storage is. So the extension records each pair, for the command line, hooks and MCP to find.
import { existsSync } from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { writeCacheFile } from '../../base/cache-file';
import { checksum } from '../../base/checksum';
import { DAY_MS } from '../../base/duration';
import { numberAt, stringAt } from '../../base/json';
import { isInside, sessionCacheFolder } from '../../base/paths';
import type { EditorWindow } from '../agent';
import { folderStem, jsonOf, namesIn, statOf, textOf } from '../common/files';
import { chatsFolder, hookTranscriptsFolder, sharedStorage, storageOf, workspaceFile } from './storage';

interface WorkspaceFolder {
  root: string;
  storage: string;
  /** Its place among the workspace's folders. */
  index: number;
}

// A record's name starts with its folder and ends with its storage, so that a search for either opens no other record.
const prefixOf = (root: string): string => `chats-${folderStem(root).slice(0, 120)}`;
const suffixOf = (storage: string): string => `-${checksum(sharedStorage(storage).toLowerCase())}.json`;

export async function recordWindow({ extensionStorage, roots }: EditorWindow): Promise<void> {
  const storage = path.dirname(extensionStorage);
  if (!existsSync(chatsFolder(storage)) && !existsSync(hookTranscriptsFolder(storage))) return;
  for (const [index, root] of roots.entries()) {
    const file = path.join(sessionCacheFolder(), `${prefixOf(root)}-${checksum(root + storage)}${suffixOf(storage)}`);
    const record = JSON.stringify({ root, storage, index } satisfies WorkspaceFolder);
    // Caches that have not been written for some days are deleted.
    const isFresh = Date.now() - (statOf(file)?.mtimeMs ?? 0) < DAY_MS;
    if (!isFresh || textOf(file) !== record) await writeCacheFile(file, record);
  }
}

function records(isWanted: (name: string) => boolean): WorkspaceFolder[] {
  return namesIn(sessionCacheFolder())
    .filter(isWanted)
    .flatMap((name) => {
      const record = jsonOf(path.join(sessionCacheFolder(), name));
      const [root, storage] = [stringAt(record, 'root'), stringAt(record, 'storage')];
      return root && storage ? [{ root, storage, index: numberAt(record, 'index') ?? 0 }] : [];
    })
    .sort((a, b) => a.index - b.index);
}

/** The storage of each workspace that has `root`, or a folder below it. */
export function storagesBelow(root: string): string[] {
  const prefix = prefixOf(root);
  return records((name) => name.startsWith(prefix))
    .filter((record) => isInside(root, record.root))
    .map(({ storage }) => storage);
}

/** A chat works in all folders of its workspace. This is the one in `wanted` if there is one, and else the first. */
export function folderOf(file: string, wanted?: string): string | undefined {
  const storage = storageOf(file);
  if (storage === undefined) return undefined;
  const suffix = suffixOf(storage);
  const roots = records((name) => name.endsWith(suffix)).map(({ root }) => root);
  return roots.find((root) => wanted !== undefined && isInside(wanted, root)) ?? roots[0] ?? namedFolder(storage);
}

function namedFolder(storage: string): string | undefined {
  try {
    return fileURLToPath(stringAt(jsonOf(workspaceFile(storage)), 'folder') ?? '');
  } catch {
    // The workspace has several folders, or its folder is on another machine.
    return undefined;
  }
}
