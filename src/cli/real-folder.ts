import { realpath, stat } from 'node:fs/promises';
import path from 'node:path';
import { BatonError, ifExists } from '../base/errors';

export async function realFolder(given: string): Promise<string> {
  const folder = path.resolve(given);
  if (!(await ifExists(stat(folder)))?.isDirectory()) {
    throw new BatonError('usage', `${folder} is not a folder. Give -C one that exists.`);
  }
  return realpath(folder);
}
