import assert from 'node:assert/strict';
import { chmodSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { findSpecs, writeAdvice } from '../../src/brief/advice';
import { openProject } from '../../src/git/project';
import { readStatus } from '../../src/status/status';
import { folderWith, repoWith, type TestProject } from '../support/project';
import { recorded, replay, REPLAY } from '../support/recorded';
import { scratchFolder } from '../support/scratch';

const config = (settings: object) => ({ '.baton/config.json': JSON.stringify(settings) });
const list = (...features: object[]) => ({ 'feature_list.json': JSON.stringify(features) });
const statusOf = async ({ dir }: TestProject) => readStatus(await openProject(dir));

describe('the brief of a red check @slow', () => {
  const briefAfterCheck = (repo: TestProject) => (assert.equal(repo.baton('check').status, 1), repo.ok('brief'));

  it('gives each new failure’s error and place, however much was printed after it', () => {
    const repo = replay(repoWith(config({ check: REPLAY })), 'why-tap');
    repo.write({ '../replay/output': recorded('why-tap', repo.dir).output + 'Closing a connection\n'.repeat(3000) });
    assert.match(
      briefAfterCheck(repo),
      /New failures: totals \(“AssertionError: .* 41 !== 42”, list\.test\.js:3\), pages an empty list \(“TypeError: Cannot read .*”, src\/list\.js:1\)\./,
    );
  });

  it('takes them from the report of a runner that prints nothing', () => {
    const repo = repoWith({ ...config({ check: REPLAY, checkReport: 'report.xml' }) });
    assert.match(briefAfterCheck(replay(repo, 'mocha-xunit', { report: true })), /adds \(“Error: no”, a\.test\.js:3\)/);
  });

  it('masks and bounds the message of a crash', () => {
    const crash = `throw new Error('Refused: sk-ant-${'A1'.repeat(20)} ” ${'长'.repeat(300)}');`;
    const brief = briefAfterCheck(repoWith({ ...config({ check: 'node start.js' }), 'start.js': crash }));
    assert.match(brief, /exit 1\. It printed “Error: Refused: \(secret masked\) " 长{50,99}…”, start\.js:1\.\n/);
  });

  it('says why a feature regressed', () => {
    const repo = repoWith({ ...list({ description: 'Pages', passes: false, verify: 'node a.js' }), 'a.js': '' });
    repo.ok('verify', '1');
    repo.write({ 'a.js': '\nnull.rows;' }).baton('verify', '1');
    assert.match(repo.ok('brief'), /Regressed.*: 1 "Pages" \(“TypeError: .*'rows'\)”, a\.js:2\)\./);
  });
});

describe('the brief’s advice', () => {
  const adviceFor = async (project: TestProject) => writeAdvice(await statusOf(project));

  it('speaks of nothing that the project lacks', async () => {
    const text = await adviceFor(folderWith({ 'PROGRESS.md': '## Next\n- Write the preface\n' }));
    assert.doesNotMatch(text, /feature|verify|smoke|init\.sh|the check|baton check|spec|no progress notes/i);
    assert.match(text, /it updates the notes and makes no commit\./);
  });

  it('runs init.sh in a way that works here, or not at all', async () => {
    const project = folderWith({ 'init.sh': '#!/usr/bin/env bash\n' });
    assert.match(await adviceFor(project), /^Run `bash init\.sh`/);
    chmodSync(project.path('init.sh'), 0o755);
    assert.match(await adviceFor(project), /^Run \.\/init\.sh/);
    project.env.PATH = scratchFolder('bin');
    assert.doesNotMatch(project.ok('brief'), /init\.sh/);
  });

  it('does not call notes absent that it cannot read', async () => {
    const text = await adviceFor(folderWith({ 'PROGRESS.md': '<<<<<<< HEAD\n- a\n=======\n- b\n>>>>>>> other\n' }));
    assert.match(text, /^Fix the unreadable file/);
    assert.doesNotMatch(text, /no progress notes/);
  });

  it('does not take a red check on older code for a red one', async () => {
    const repo = repoWith(config({ check: 'test -f mended' }));
    repo.baton('check');
    assert.match(await adviceFor(repo), /The check is red[^]*runs the check and commits/);
    assert.match(await adviceFor(repo.write({ mended: '' })), /was red on older code: run `baton check`/);
  });

  it('fits the state of the feature list, and its owner', async () => {
    const feature = { description: 'Pages', passes: false };
    assert.match(await adviceFor(folderWith(list(feature))), /one feature at a time.*`baton verify ID -- COMMAND`/);
    assert.match(await adviceFor(folderWith(list({ ...feature, passes: true }))), /\nVerify a claimed feature/);
    const owned = await adviceFor(folderWith({ 'specs/001-cart/tasks.md': '- [ ] T001 Add the cart\n' }));
    assert.match(owned, /spec-kit keeps the list/);
    assert.doesNotMatch(owned, /marks it as passing/);
  });
});

describe('the project’s spec', () => {
  const cases: [files: string[], instructions: string, specs: string[]][] = [
    [['app_spec.txt', 'prompts/app_spec.txt', 'requirements.txt'], '', ['app_spec.txt']],
    [['docs/Spec.md', 'PRD.md'], '', ['PRD.md', 'docs/Spec.md']],
    [['.planning/PROJECT.md', '.planning/REQUIREMENTS.md'], '', ['.planning/PROJECT.md', '.planning/REQUIREMENTS.md']],
    [['memory-bank/projectbrief.md'], '', ['memory-bank/projectbrief.md']],
    [['spec/cart_spec.rb', 'specs/cart.md'], '', ['specs/']],
    [['shop-spec.md'], '', ['shop-spec.md']],
    [['docs/cart-spec.md', 'docs/login-spec.md'], '', []],
    [['design/产品.md', 'STYLE.md'], '需求见 `design/产品.md`。\nFollow STYLE.md.', ['design/产品.md']],
    [['requirements.txt'], 'pip install -r requirements.txt\nThe spec is [here](gone.md).', []],
    [['../outside.md'], 'The spec is ../outside.md', []],
  ];
  for (const [files, instructions, specs] of cases) {
    it(`is ${specs.join(' and ') || 'not'} among ${files.join(', ')}`, async () => {
      const project = folderWith({
        ...Object.fromEntries(files.map((file) => [file, 'Text'])),
        'CLAUDE.md': instructions,
      });
      assert.deepEqual(await findSpecs(await statusOf(project)), specs);
    });
  }

  it('is the active one of spec-kit, never a link out of the project, and is named in the brief', () => {
    const project = folderWith({
      'specs/001-cart/spec.md': 'Old',
      'specs/002-login/spec.md': 'New',
      'specs/002-login/tasks.md': '- [ ] T001 Add the form\n',
      '../outside.md': 'Text',
    });
    symlinkSync(path.join('..', 'outside.md'), project.path('SPEC.md'));
    assert.match(project.ok('brief'), /The spec is in specs\/002-login\/spec\.md\.\n/);
  });
});
