// Where the tests' programs come from.
import { execFileSync, execSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';

export const CACHE = path.join(process.env.XDG_CACHE_HOME ?? path.join(os.homedir(), '.cache'), 'baton-dev');

/** False unless this is root on Debian or one of its kin. */
export function installFromDebian(...packages: string[]) {
  if (process.getuid?.() !== 0 || !existsSync('/etc/debian_version')) return false;
  console.log(`Installing ${packages.join(', ')}`);
  const options = {
    stdio: 'pipe',
    env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' },
    maxBuffer: 2 ** 26,
  } as const;
  execFileSync('apt-get', ['update'], options);
  execFileSync('apt-get', ['install', '--yes', '--no-install-recommends', ...packages], options);
  return true;
}

/** The variables with which npm finds the user's registry and cache from a scratch home. */
export function npmSettings() {
  const setting = (name: string) => [`npm_config_${name}`, execSync(`npm config get ${name}`).toString().trim()];
  const network = Object.entries(process.env).filter(([name]) => /_proxy$|^NODE_EXTRA_CA_CERTS$|^SSL_CERT/i.test(name));
  return Object.fromEntries([...['userconfig', 'registry', 'cache'].map(setting), ...network]);
}
