// Codex's settings, which are in TOML.
import path from 'node:path';
import { at, isRecord, numberAt, stringAt } from '../../base/json';
import { parseToml } from '../../base/parsers';
import { foldersUp } from '../../base/paths';
import { checkoutOf } from '../common/checkout';
import { textOf } from '../common/files';

/** The user's file, then the project's, nearest first. A profile's is left out, since only a flag selects it. */
export function configFiles(home: string, cwd: string): [string, ...string[]] {
  const folders = [...foldersUp(cwd, checkoutOf(cwd).top)];
  return [path.join(home, 'config.toml'), ...folders.map((folder) => path.join(folder, '.codex', 'config.toml'))];
}

/** A trusted project's value takes precedence. Parsing is slow, so it waits until a file mentions the key. */
export function numberSetting(home: string, cwd: string, key: string): number | undefined {
  const [userFile, ...projectFiles] = configFiles(home, cwd);
  const hasKey = (file: string): boolean => textOf(file).includes(key);
  const relevant = projectFiles.filter(hasKey);
  if (relevant.length === 0 && !hasKey(userFile)) return undefined;
  const user = tomlOf(userFile);
  const trusted = relevant.filter((file) => isTrusted(path.resolve(file, '../..'), at(user, 'projects')));
  return [...trusted.map(tomlOf), user].map((config) => numberAt(config, key)).find((value) => value !== undefined);
}

/** A folder with no entry of its own is trusted as its repository is. */
function isTrusted(folder: string, projects: unknown): boolean {
  const entries = Object.entries(isRecord(projects) ? projects : {});
  const { top, main } = checkoutOf(folder);
  // Codex writes Windows paths in lower case, which `relative` ignores there.
  const [entry] = [folder, top, main].flatMap((one) => entries.filter(([name]) => path.relative(name, one) === ''));
  return stringAt(entry?.[1], 'trust_level') === 'trusted';
}

/** Codex itself reports a file that is damaged. */
function tomlOf(file: string): unknown {
  try {
    return parseToml(textOf(file));
  } catch {
    return undefined;
  }
}
