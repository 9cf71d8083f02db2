import { realpath, stat } from 'node:fs/promises';
import path from 'node:path';
import { BatonError, ifExists } from '../base/errors';
import { msg } from '../base/message';

export async function realFolder(given: string): Promise<string> {
  const folder = path.resolve(given);
  if (!(await ifExists(stat(folder)))?.isDirectory()) {
    throw new BatonError('usage', msg`${folder} is not a folder. Give -C an existing folder.`);
  }
  return realpath(folder);
}
