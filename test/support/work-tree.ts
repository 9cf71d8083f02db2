import { lstatSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import path from 'node:path';

/** Every file and link below `folder`, with its content and whether it is executable. */
export function contentsOf(folder: string, below = ''): Record<string, string> {
  const found = readdirSync(path.join(folder, below)).flatMap((base): [string, string][] => {
    const name = path.posix.join(below, base);
    const file = path.join(folder, name);
    const stats = lstatSync(file);
    if (name === '.git') return [];
    if (stats.isDirectory()) return Object.entries(contentsOf(folder, name));
    return [
      [
        name,
        stats.isSymbolicLink()
          ? `-> ${readlinkSync(file)}`
          : `${stats.mode & 0o100 ? 'x ' : ''}${readFileSync(file, 'latin1')}`,
      ],
    ];
  });
  return Object.fromEntries(found);
}
