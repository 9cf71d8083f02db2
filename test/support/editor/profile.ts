// A throwaway editor profile.
import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import path from 'node:path';
import { name, version } from '../../../package.json';
import { CHECKOUT, HANG_MS } from '../project';
import { scratchFolder, writeFiles } from '../scratch';

export const VSIX = path.join(CHECKOUT, `${name}-${version}.vsix`);

const QUIET = {
  'workbench.startupEditor': 'none',
  'workbench.tips.enabled': false,
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'telemetry.telemetryLevel': 'off',
  'extensions.autoCheckUpdates': false,
  'extensions.ignoreRecommendations': true,
  'git.openRepositoryInParentFolders': 'never',
  'files.autoSave': 'off',
  'window.dialogStyle': 'custom',
  'window.menuStyle': 'custom',
};

export function createProfile(settings: object = {}) {
  const dir = scratchFolder('profile');
  const [data, extensions] = [path.join(dir, 'data'), path.join(dir, 'extensions')];
  const logged = new Map<string, number>();
  const find = (folder: string, file: string) =>
    (existsSync(folder) ? readdirSync(folder, { recursive: true, encoding: 'utf8' }) : [])
      .filter((entry) => path.basename(entry) === file)
      .map((entry) => path.join(folder, entry));

  /** Forgets what earlier windows have stored, and replaces the settings. */
  function reset(fresh: object) {
    for (const stored of ['User/globalStorage', 'Machine/settings.json']) {
      rmSync(path.join(data, stored), { recursive: true, force: true, maxRetries: 3 });
    }
    writeFiles(data, { 'User/settings.json': JSON.stringify({ ...QUIET, ...fresh }) });
  }

  /** What the extension has logged since the last call. */
  function newLog() {
    const parts = find(path.join(data, 'logs'), 'Baton.log').map((file) => {
      const [text, seen] = [readFileSync(file, 'utf8'), logged.get(file)];
      logged.set(file, text.length);
      return text.slice(seen);
    });
    return parts.join('');
  }

  /** The text of the files of this name that extensions keep for a workspace. */
  function stored(file: string) {
    const found = find(path.join(data, 'User', 'workspaceStorage'), file);
    return found.map((each) => readFileSync(each, 'utf8')).join('');
  }

  reset(settings);
  return { extensions, args: ['--user-data-dir', data, '--extensions-dir', extensions], reset, newLog, stored };
}

export type Profile = ReturnType<typeof createProfile>;

export function installPackage(cli: string, profile: Profile, env: NodeJS.ProcessEnv) {
  execFileSync(cli, [...profile.args, '--install-extension', VSIX], {
    env,
    stdio: 'pipe',
    timeout: HANG_MS,
    shell: cli.endsWith('.cmd'),
  });
}
