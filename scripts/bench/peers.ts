// The tools that Baton is compared with. They are installed outside the repository.
import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync } from 'node:fs';
import path from 'node:path';
import { CACHE } from '../../test/support/installs';

const [CCUSAGE, CCSTATUSLINE] = ['20.0.24', '2.2.30'];

/** Call it before the environment is replaced, since npm needs the user's registry. */
export function installPeers() {
  const prefix = path.join(CACHE, `peers-${CCUSAGE}-${CCSTATUSLINE}`);
  const inModules = (name: string) => path.join(prefix, 'node_modules', name);
  const native = inModules(`@ccusage/ccusage-${process.platform}-${process.arch}/bin/ccusage`);
  if (!existsSync(native)) {
    const packages = [`ccusage@${CCUSAGE}`, `ccstatusline@${CCSTATUSLINE}`];
    const flags = ['--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error'];
    execFileSync('npm', ['install', '--prefix', prefix, ...flags, ...packages], { stdio: 'inherit' });
  }
  chmodSync(native, 0o755);
  return { ccusage: inModules('.bin/ccusage'), ccstatusline: inModules('.bin/ccstatusline'), native };
}

export type Peers = ReturnType<typeof installPeers>;
