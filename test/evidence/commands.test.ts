import assert from 'node:assert/strict';
import { chmodSync } from 'node:fs';
import { changeCommand, containsSecret } from '../../src/evidence/list-update';
import { featureNamed, listFeatures, portableCommand } from '../../src/evidence/verify';
import { openProject } from '../../src/git/project';
import { editList, entries, repoWithFeatures } from '../support/features';
import { TestProject } from '../support/project';
import { replay, REPLAY } from '../support/recorded';
import { releasedProject } from '../support/release';

const commands = (repo: TestProject) => JSON.parse(repo.read('feature_list.json')).map(({ verify }) => verify);

function cloneOf(repo: TestProject) {
  repo.git('clone', '-q', '.', '../clone');
  return new TestProject(repo.path('../clone'));
}

describe('a feature’s command @slow', () => {
  it('goes into the list, so that a fresh clone can verify', () => {
    const repo = repoWithFeatures();
    const before = repo.read('feature_list.json');
    assert.match(repo.ok('verify', '1', '--', 'sh', 'works.sh'), /Saved 1 command in the list/);
    assert.equal(repo.read('feature_list.json'), before.replace('false', 'true,\n    "verify": "sh works.sh"'));
    assert.equal(repo.baton('guard').status, 0);
    assert.match(cloneOf(repo.commit()).ok('verify', '--all'), /1 of 1 verified\. Features without a command: 4/);
  });

  it('is guarded from the moment that it has failed, so a swap for a weaker one is a violation', () => {
    const repo = repoWithFeatures(entries(), { state: 'broken' });
    assert.equal(repo.baton('verify', '1', '--', 'sh', 'works.sh').status, 1);
    assert.equal(repo.baton('verify', '1', '--', 'test', '-f', 'state').status, 1);
    editList(repo, (list) => (list[0].verify = 'test -f state'));
    assert.deepEqual(
      repo.json('status').violations.map(({ kind }) => kind),
      ['check-changed'],
    );
  });

  it('can be changed by a person with no violation, here or in a clone', async () => {
    const repo = repoWithFeatures(entries({ verify: 'sh wroks.sh' }));
    repo.ok('checkpoint', '-m', 'Plan');
    const project = await openProject(repo.dir);
    await changeCommand(project, featureNamed(await listFeatures(project), '2'), 'sh works.sh');
    assert.deepEqual([commands(repo)[1], repo.json('status').violations], ['sh works.sh', []]);
    repo.ok('checkpoint', '-m', 'Correct a command');
    assert.equal(cloneOf(repo).baton('guard').status, 0);
  });

  it('loses the project’s own path, so that a clone tests its own code', () => {
    const repo = repoWithFeatures();
    const output = repo.ok('verify', '1', '--', 'sh', '-c', `cd ${repo.dir} && sh ${repo.dir}/works.sh`);
    assert.doesNotMatch(output, /not the one given/);
    assert.equal(commands(repo)[0], "sh -c 'cd . && sh ./works.sh'");
    assert.equal(cloneOf(repo.commit()).write({ state: 'broken' }).baton('verify', '--all').status, 1);
  });

  it('keeps a path that would mean another file without it', () => {
    for (const command of ['cd web && node /shop/t.js', 'make -C web F=/shop/t', 'ls /shop2 /old/shop x:/shop']) {
      assert.equal(portableCommand(command, '/shop'), command);
    }
    assert.equal(portableCommand('cd "/a (b)/web" && npm test', '/a (b)'), 'cd "./web" && npm test');
  });

  it('can be given again while it finds no test, as after a typo', () => {
    const repo = replay(repoWithFeatures(), 'pytest-none');
    assert.match(repo.baton('verify', '1', '--', ...REPLAY.split(' ')).stdout, /exit 5[^]*not saved/);
    repo.ok('verify', '1', '--', 'sh', 'works.sh');
    assert.deepEqual([commands(repo)[0], repo.json('status').violations], ['sh works.sh', []]);
  });

  it('stays out of the list if it holds a secret, and is remembered', () => {
    const repo = repoWithFeatures();
    assert.match(repo.ok('verify', '1', '--', 'env', 'API_TOKEN=abcd1234efgh', 'sh', 'works.sh'), /contains a secret/);
    repo.ok('verify', '--all');
    assert.doesNotMatch(repo.read('feature_list.json'), /verify/);
  });

  it('holds a secret only if the secret itself is in it', () => {
    const holding = [
      'curl -fu admin:hunter22 localhost',
      'DB=postgres://me:pa55word@db/x npm test',
      'API_KEY=abcdefgh x',
      'node smoke.js --password swordfish',
      'node smoke.js --client-secret abc123xyz',
    ];
    const free = [
      'API_TOKEN=$SHOP_TOKEN npm test',
      'curl -fH "Authorization: Bearer ${TOKEN}" x',
      'pytest -k password',
      'smoke --token "$SHOP_TOKEN" --secret $(cat key) --no-password tests',
    ];
    assert.deepEqual([...holding, ...free].filter(containsSecret), holding);
  });

  it('is only remembered where the list is read-only, or its field holds something else', () => {
    const repo = repoWithFeatures(entries({ verify: ['Look at the page'] }));
    assert.match(repo.ok('verify', '1', '--', 'sh', 'works.sh'), /remembered on this machine only/);
    assert.deepEqual(commands(repo)[0], ['Look at the page']);

    const locked = repoWithFeatures();
    chmodSync(locked.path('feature_list.json'), 0o444);
    assert.match(locked.ok('verify', '1', '--', 'sh', 'works.sh'), /read-only[^]*remembered on this machine only/);
    assert.match(locked.ok('verify', '1'), /Verified/);
    assert.equal(locked.git('status', '--porcelain'), '');
  });

  it('that release 0.1.0 remembered moves to the list with the next verification of any feature', () => {
    const repo = releasedProject();
    repo.ok('status');
    assert.equal(repo.git('status', '--porcelain'), '');
    repo.ok('verify', 'F2', '--', 'test', '-f', 'orders.js');
    const { features, violations } = repo.json('status');
    assert.deepEqual([commands(repo), features.verified, violations], [['sh check.sh', 'test -f orders.js'], 2, []]);
  });
});
