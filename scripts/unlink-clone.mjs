// `npm install --global` from a git URL prepares the package in a temporary clone, and by mistake installs that clone
// globally, as a link. It then unpacks through the link and deletes the clone, which would leave nothing installed.
import { existsSync, mkdirSync, realpathSync, rmSync } from 'node:fs';
import path from 'node:path';

const { npm_config_global_prefix: prefix = '', npm_package_name: name = '' } = process.env;
const installed = path.join(prefix, process.platform === 'win32' ? '' : 'lib', 'node_modules', name);
const here = realpathSync('.');

if (path.basename(here).startsWith('git-clone') && existsSync(installed) && realpathSync(installed) === here) {
  rmSync(installed);
  mkdirSync(installed);
}
