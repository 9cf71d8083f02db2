// Which folders a workspace's storage belongs to. A chat does not name its folder, and only the editor knows where its
// storage is. So the extension records each pair, for the command line, hooks and MCP to find.
import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { writeCacheFile } from '../../base/cache-file';
import { checksum } from '../../base/checksum';
import { numberAt, stringAt } from '../../base/json';
import { batonHome, isInside } from '../../base/paths';
import type { EditorWindow } from '../agent';
import { folderStem, jsonOf, namesIn, textOf } from '../common/files';
import { chatsFolder, hookTranscriptsFolder, sharedStorage, storageOf, workspaceFile } from './storage';

interface WorkspaceFolder {
  root: string;
  storage: string;
  /** Its place among the workspace's folders. */
  index: number;
}

type StoredRecord = WorkspaceFolder & { file: string };

// A record's name starts with its folder and ends with its storage, so that a search for either opens no other record.
const prefixOf = (root: string): string => folderStem(root).slice(0, 120);
const suffixOf = (storage: string): string => `-${checksum(sharedStorage(storage).toLowerCase())}.json`;

export async function recordWindow({ extensionStorage, roots }: EditorWindow): Promise<void> {
  const storage = path.dirname(extensionStorage);
  if (!existsSync(chatsFolder(storage)) && !existsSync(hookTranscriptsFolder(storage))) return;
  const wanted = new Map(
    roots.map((root, index) => [
      path.join(recordsFolder(), `${prefixOf(root)}-${checksum(root + storage)}${suffixOf(storage)}`),
      JSON.stringify({ root, storage, index } satisfies WorkspaceFolder),
    ]),
  );
  const changed = [...wanted].filter(([file, record]) => textOf(file) !== record);
  for (const [file, record] of changed) await writeCacheFile(file, record);
  // A window that is still opening has no folders yet. Otherwise these are of folders that have left the workspace.
  const own = roots.length > 0 ? records((name) => name.endsWith(suffixOf(storage))) : [];
  for (const record of own) {
    if (record.storage === storage && !wanted.has(record.file)) await rm(record.file, { force: true });
  }
}

function recordsFolder(): string {
  return path.join(batonHome(), 'chats');
}

function records(isWanted: (name: string) => boolean): StoredRecord[] {
  return namesIn(recordsFolder())
    .filter(isWanted)
    .flatMap((name) => {
      const file = path.join(recordsFolder(), name);
      const record = jsonOf(file);
      const [root, storage] = [stringAt(record, 'root'), stringAt(record, 'storage')];
      return root && storage ? [{ file, root, storage, index: numberAt(record, 'index') ?? 0 }] : [];
    })
    .sort((a, b) => a.index - b.index);
}

/** The records of `root` and of the folders below it. */
export function recordsBelow(root: string): StoredRecord[] {
  const prefix = prefixOf(root);
  return records((name) => name.startsWith(prefix)).filter((record) => isInside(root, record.root));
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
