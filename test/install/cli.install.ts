// The command line as a stranger gets it: installed outside the checkout, which is gone by the time that it is used.
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, existsSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { CHECKOUT, emptyRepo, TestProject } from '../support/project';
import { scratchFolder } from '../support/scratch';
import { createShop, PAGINATION } from '../support/shop';
import { ClaudeTranscript } from '../support/transcripts';

/** Where the real npm finds its registry and cache. */
const NPM = JSON.parse(process.env.BATON_TEST_NPM ?? assert.fail('Run these with `npm test -- install`.'));

function npm(cwd: string, ...args: string[]) {
  execFileSync('npm', [...args, '--no-audit', '--no-fund'], { cwd, env: { ...process.env, ...NPM }, stdio: 'pipe' });
}

function copyOfCheckout() {
  const copy = emptyRepo({}, 'source');
  const isLeftOut = (file: string) => /^(?:\.git|node_modules|dist|out)$/.test(path.relative(CHECKOUT, file));
  cpSync(CHECKOUT, copy.dir, { recursive: true, filter: (file) => !isLeftOut(file) });
  return copy.commit();
}

const SOURCES = {
  'npm pack': (source: TestProject) => {
    // Installing the dependencies is slow, and the other source covers it.
    symlinkSync(path.join(CHECKOUT, 'node_modules'), source.path('node_modules'));
    npm(source.dir, 'pack');
    return source.path(readdirSync(source.dir).find((name) => name.endsWith('.tgz')) ?? '');
  },
  'a local git URL': (source: TestProject) => `git+${pathToFileURL(source.dir).href}`,
};

describe('the installed command line', () => {
  for (const [how, specOf] of Object.entries(SOURCES)) {
    it(`does the main job, from ${how}`, () => {
      const [source, prefix] = [copyOfCheckout(), scratchFolder('global')];
      npm(prefix, 'install', '--global', '--prefix', prefix, specOf(source));
      rmSync(source.dir, { recursive: true });
      assert.equal(existsSync(path.join(prefix, 'lib/node_modules/baton-handoff/node_modules')), false);

      const shop = createShop().write(PAGINATION);
      const baton = (...args: string[]) => {
        const { status, stdout, stderr } = spawnSync(path.join(prefix, 'bin', 'baton'), args, { cwd: shop.dir });
        assert.equal(status, 0, String(stderr));
        return String(stdout);
      };
      new ClaudeTranscript(shop.dir).prompt('Add pagination').reply(244_000);
      assert.equal(JSON.parse(baton('context', '--json')).sessions[0].percent, 61);
      baton('handoff', '-m', 'Page the orders', '--next', 'Cap the page size');
      assert.deepEqual(
        [shop.git('status', '--porcelain'), shop.git('log', '-1', '--format=%s')],
        ['', 'Page the orders'],
      );
      assert.match(baton('brief'), /Cap the page size/);
      assert.match(shop.shell(`BATON_LANG=zh-cn "${prefix}/bin/baton" --help`), /命令/);
      baton('connect', 'claude');
      assert.match(shop.shell('"$BATON_HOME/bin/baton" brief'), /Cap the page size/);
    });
  }
});
