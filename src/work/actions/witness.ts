// A second, separate note that an action was started: one small file that names the event of its last intent. A journal
// that has been cut short, zeroed or deleted looks like one that a crash has torn, and only this tells them apart.
import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { writeAtomic } from '../../base/atomic-file';
import { ifExists } from '../../base/errors';
import type { Project } from '../../git/project';
import { shortHash } from '../../git/repository';

export function witnessedIntent(project: Project, key: string): Promise<string | undefined> {
  return ifExists(readFile(fileOf(project, key), 'utf8'));
}

export function witness(project: Project, key: string, intent: string): Promise<void> {
  return writeAtomic(fileOf(project, key), intent, 0o600);
}

function fileOf({ dataDir }: Project, key: string): string {
  return path.join(dataDir, 'actions', shortHash(key));
}
