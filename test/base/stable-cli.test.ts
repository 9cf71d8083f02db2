import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import path from 'node:path';
import { installStableCli, launcherPath } from '../../src/base/stable-cli';
import { folderWith } from '../support/project';
import { scratchFolder } from '../support/scratch';

describe('the installed command line', () => {
  const home = process.env.BATON_HOME;
  beforeEach(() => (process.env.BATON_HOME = scratchFolder("it's a home")));
  afterEach(() => (process.env.BATON_HOME = home));

  it('runs without Node on the PATH, and is not downgraded by an older window', async () => {
    const bundles = folderWith({
      'new/cli.js': 'require("./commands.js")',
      'new/commands.js': 'console.log("new", process.argv[2])',
      'old/cli.js': 'console.log("old")',
    });
    await installStableCli(bundles.path('new'), '0.10.0');
    await installStableCli(bundles.path('old'), '0.9.0');
    assert.equal(execFileSync(launcherPath(), ['a b'], { env: { PATH: '/nowhere' }, encoding: 'utf8' }), 'new a b\n');
  });

  it('replaces the shared core at an update, and leaves out the editor’s bundle', async () => {
    const bundles = folderWith({
      'a/cli.js': '',
      'a/core-A.js': '',
      'b/cli.js': '',
      'b/core-B.js': '',
      'b/extension.js': '',
    });
    await installStableCli(bundles.path('a'), '1.0.0');
    await installStableCli(bundles.path('b'), '1.1.0');
    const installed = readdirSync(path.join(launcherPath(), '../../cli'));
    assert.deepEqual(
      installed.filter((name) => /^(?:core|extension)/.test(name)),
      ['core-B.js'],
    );
  });
});
