// One file that Initialize would write.
import { existsSync } from 'node:fs';
import path from 'node:path';
import type { TextFile } from '../../base/text-file';
import { mayWrite, type Project } from '../../git/project';

export interface InitStep {
  file: string;
  role: 'progress' | 'decisions' | 'features' | 'script' | 'config' | 'routine' | 'import';
  /** Set when the step adds to a file that exists. */
  old: TextFile | undefined;
  text: string;
  /** The tracked file of which this is the private copy. */
  copyOf?: string;
}

export function isAbsent({ root }: Project, file: string): boolean {
  return !existsSync(path.join(root, file));
}

export async function canCreate(project: Project, file: string): Promise<boolean> {
  return isAbsent(project, file) && mayWrite(project, file);
}
