// A throwaway editor profile.
import { execFileSync } from 'node:child_process';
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
  writeFiles(dir, { 'data/User/settings.json': JSON.stringify({ ...QUIET, ...settings }) });
  return {
    dir,
    args: ['--user-data-dir', path.join(dir, 'data'), '--extensions-dir', path.join(dir, 'extensions')],
  };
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
