// With git 2.54 or later on the PATH, these use its reftable and its config hooks. An older git gets a stand-in for each.
import assert from 'node:assert/strict';
import { execSync } from 'node:child_process';
import { chmodSync, mkdirSync, renameSync } from 'node:fs';
import path from 'node:path';
import { stampSync } from '../../src/base/stamp';
import { findRepository } from '../../src/git/repository';
import { headInputs } from '../../src/git/status';
import { folderWith, repoWith, TestProject } from '../support/project';
import { scratchEnvironment } from '../support/scratch';

const [major = 0, minor = 0] = execSync('git --version').toString().match(/\d+/g)?.map(Number) ?? [];
const isNew = major > 2 || minor >= 54;

/** Starts the hooks that git's own config names and has not turned off, for the commands that write an index or a ref. */
function standInForConfigHooks(repo: TestProject) {
  const real = execSync('command -v git').toString().trim();
  const bin = folderWith({
    git: `#!/bin/bash
options=()
for word in "$@"; do
  if [[ $word != -* && \${options[*]: -1} != -[cC] ]]; then break; fi
  options+=("$word")
done
if [[ $word =~ ^(update-index|read-tree|update-ref|add|commit)$ ]]; then
  config() { "${real}" "\${options[@]}" config "$@"; }
  config --name-only --get-regexp '^hook\\..*\\.command$' | while read -r key; do
    [[ $(config "\${key%command}enabled") == false ]] || sh -c "$(config "$key")"
  done
fi
exec "${real}" "$@"
`,
  });
  chmodSync(bin.path('git'), 0o755);
  repo.env.PATH = `${bin.dir}${path.delimiter}${repo.env.PATH}`;
}

describe('hooks in git’s config @slow', () => {
  it('do not run for a check, a snapshot or a restore, and do for a checkpoint', () => {
    const repo = repoWith({ 'a.js': '1', '.baton/config.json': '{"check": "ls"}' }).write({ 'a.js': '2' });
    repo.env = scratchEnvironment();
    for (const [place, name] of [
      ['--global', 'everywhere'],
      ['--local', 'a=b.c'],
    ] as const) {
      repo.git('config', place, `hook.${name}.command`, `echo ${name} >> "${repo.path('../ran')}" #`);
      for (const event of ['reference-transaction', 'post-index-change']) {
        repo.git('config', place, '--add', `hook.${name}.event`, event);
      }
    }
    if (!isNew) standInForConfigHooks(repo);
    for (const args of [['snapshot'], ['check'], ['restore', 'HEAD'], ['restore', '--undo']]) repo.ok(...args);
    assert.equal(repo.has('../ran'), false);
    repo.ok('checkpoint', '-m', 'Change a');
    assert.deepEqual(new Set(repo.read('../ran').trim().split('\n')), new Set(['everywhere', 'a=b.c']));
  });
});

describe('a repository with reftable @slow', () => {
  function diverged() {
    const repo = folderWith({ a: '1' });
    repo.git('init', '-q', ...(isNew ? ['--ref-format=reftable'] : []));
    repo.commit().git('switch', '-qc', 'other');
    repo.write({ a: '2' }).commit().git('switch', '-q', 'main');
    return repo.write({ a: '3' }).commit();
  }

  for (const [operation, marker] of [
    ['cherry-pick', 'CHERRY_PICK_HEAD'],
    ['revert', 'REVERT_HEAD'],
    ['merge', undefined],
    ['rebase', undefined],
  ] as const) {
    it(`gets no checkpoint in the middle of a ${operation}, whose end a poll sees`, async () => {
      const repo = diverged();
      const inputs = headInputs((await findRepository(repo.dir)) ?? assert.fail());
      assert.throws(() => repo.git(operation, 'other'));
      repo.git('add', 'a');
      if (!isNew && marker) {
        // Git still resolves the name, and no file in its directory has it.
        mkdirSync(repo.path('.git/reftable'));
        renameSync(repo.path(`.git/${marker}`), repo.path(`.git/refs/${marker}`));
      }
      const head = repo.git('rev-parse', 'HEAD');
      const { status, stderr } = repo.baton('checkpoint', '-m', 'Too soon');
      assert.deepEqual([status, repo.git('rev-parse', 'HEAD')], [1, head]);
      assert.match(stderr, new RegExp(`A ${operation} is in progress`));
      if (!isNew && marker) renameSync(repo.path(`.git/refs/${marker}`), repo.path(`.git/${marker}`));
      const stamp = stampSync(inputs);
      repo.git(operation, '--abort');
      assert.notEqual(stampSync(inputs), stamp);
    });
  }
});
