// Installs the dependencies if they are missing or the lock file has changed. It must run without any of them.
// With --if-missing, what npm has just installed by itself is taken as it is.
import { execSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';

const stamp = 'node_modules/.installed-lock';
const lock = createHash('sha256').update(readFileSync('package-lock.json')).digest('hex');
const isInstalled = process.argv.includes('--if-missing')
  ? existsSync('node_modules/esbuild')
  : existsSync(stamp) && readFileSync(stamp, 'utf8') === lock;

if (!isInstalled) {
  // `npm install --global` from a git URL passes its own flags on to this script.
  const here = '--global=false --location=project --prefix=.';
  execSync(`npm ci ${here} --include=dev --ignore-scripts --no-audit --no-fund --loglevel=error`, { stdio: 'inherit' });
  writeFileSync(stamp, lock);
}
