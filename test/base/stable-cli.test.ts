import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { engines } from '../../package.json';
import { OLDEST_NODE } from '../../src/base/node-version';
import { shellQuote } from '../../src/base/shell';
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

  describe('chooses a runtime', () => {
    const searchPath = process.env.PATH;
    afterEach(() => (process.env.PATH = searchPath));

    /** The real Node under another path and version. It counts its starts. */
    function runtime(node: string, electron?: string) {
      const folder = path.join(realpathSync(scratchFolder('runtime')), "it's here");
      const [execPath, preload, log] = ['node', 'preload.cjs', 'starts'].map((name) => path.join(folder, name));
      mkdirSync(folder);
      writeFileSync(
        preload,
        `require('fs').appendFileSync(${JSON.stringify(log)}, '.');
        process.execPath = ${JSON.stringify(execPath)};
        Object.defineProperty(process.versions, 'node', { value: '${node}' });`,
      );
      const script = `#!/bin/sh\nexec ${shellQuote(process.execPath)} -r ${shellQuote(preload)} "$@"\n`;
      writeFileSync(execPath, script, { mode: 0o755 });
      const starts = () => (existsSync(log) ? readFileSync(log).length : 0);
      return { execPath, versions: { node, electron }, folder, starts };
    }

    function install(installer: ReturnType<typeof runtime>, PATH = '/nowhere') {
      const cli = 'console.log(process.versions.node, process.env.ELECTRON_RUN_AS_NODE, fs.readFileSync(0, "utf8"))';
      const bundles = folderWith({ 'dist/cli.js': `const fs = require('fs'); ${cli}` });
      process.env.PATH = PATH;
      return installStableCli(bundles.path('dist'), '1.0.0', installer).finally(() => (process.env.PATH = searchPath));
    }

    const launch = (PATH: string) => spawnSync(launcherPath(), { env: { PATH }, input: 'input', encoding: 'utf8' });

    it('as new as the manifest requires', () => assert.equal(engines.node, `>=${OLDEST_NODE}`));

    it('that is the editor’s if the PATH has Node 18, which only the first window starts', async () => {
      const [old, editor] = [runtime('18.20.5'), runtime('22.1.0', '37')];
      await install(editor, old.folder);
      await install(editor, old.folder);
      assert.equal(launch(old.folder).stdout, '22.1.0 1 input\n');
      assert.deepEqual([old.starts(), editor.starts()], [1, 1]);
    });

    it('that is plain Node if the editor finds one, whatever the PATH has later', async () => {
      const [node, editor] = [runtime('20.10.0'), runtime('22.1.0', '37')];
      await install(editor, node.folder);
      await install(editor, node.folder);
      assert.equal(launch(runtime('18.20.5').folder).stdout, '20.10.0 undefined input\n');
      assert.equal(node.starts(), 2);
    });

    it('from all installs, then from the PATH, and says when none is left', async () => {
      const [node, editor] = [runtime('24.0.0'), runtime('22.1.0', '37')];
      await install(editor);
      await install(node);
      assert.equal(launch('/nowhere').stdout, '24.0.0 undefined input\n');
      rmSync(node.execPath);
      assert.equal(launch('/nowhere').stdout, '22.1.0 1 input\n');
      rmSync(editor.execPath);
      assert.equal(launch(runtime('20.10.0').folder).stdout, '20.10.0 undefined input\n');
      for (const PATH of [runtime('20.9.0').folder, '/nowhere']) {
        const { status, stdout, stderr } = launch(PATH);
        assert.deepEqual([status, stdout], [1, '']);
        assert.match(stderr, /^baton: Node 20\.10 or later was not found\. .*\n$/);
      }
    });

    it('again after a Node was replaced, or the record was damaged', async () => {
      const [node, editor] = [runtime('24.0.0'), runtime('22.1.0', '37')];
      await install(node);
      writeFileSync(node.execPath, '#!/bin/sh\nexit 9\n');
      await install(editor, node.folder);
      assert.equal(launch(node.folder).stdout, '22.1.0 1 input\n');
      writeFileSync(path.join(launcherPath(), '../../cli/runtimes.json'), '[null, {"file": 1');
      await install(editor);
      assert.equal(launch(node.folder).stdout, '22.1.0 1 input\n');
    });
  });
});
