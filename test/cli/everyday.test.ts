import assert from 'node:assert/strict';
import { entries, repoWithFeatures } from '../support/features';
import { hook } from '../support/hooks';
import { texts } from '../support/project';
import { ClaudeTranscript } from '../support/transcripts';

describe('the everyday commands', () => {
  it('take a project from its set-up through a handoff to the next session', () => {
    const repo = repoWithFeatures(entries({ verify: 'sh works.sh' }));
    repo.ok('init', '--check', 'sh works.sh');
    repo.ok('connect', 'claude');
    repo.commit('Set up Baton');

    new ClaudeTranscript(repo.dir).prompt('List the orders').edit(1000, 'orders.js').reply(100_000);
    repo.write({ 'orders.js': 'list()\n' });
    assert.equal(repo.json('context').sessions[0].percent, 25);
    repo.ok('note', '--next', 'List the orders', '--next', 'Filter them');
    repo.ok('decide', 'Page by cursor', '--why', 'Offsets repeat rows');
    repo.ok('check');
    repo.ok('verify', '1');
    repo.ok('handoff', '-m', 'List orders', '--done', '1');

    assert.deepEqual(repo.committed, ['DECISIONS.md', 'PROGRESS.md', 'feature_list.json', 'orders.js']);
    const { progress, features, check } = repo.json('status');
    assert.deepEqual([texts(progress.next), features.verified, check.current], [['Filter them'], 1, true]);
    assert.match(repo.ok('recall', 'offsets'), /Page by cursor/);
    const brief = repo.ok('brief');
    assert.match(brief, /Filter them[^]*Page by cursor/);
    assert.equal(hook(repo, new ClaudeTranscript(repo.dir), 'SessionStart'), brief.trim());
  });

  it('bring back the last code that passed the check, and can undo that', () => {
    const repo = repoWithFeatures(entries(), { '.baton/config.json': '{ "check": "sh works.sh" }' });
    repo.ok('check');
    assert.equal(repo.write({ state: 'broken\n' }).baton('check').status, 1);
    repo.ok('restore', '--last-green');
    assert.equal(repo.read('state'), 'working\n');
    repo.ok('restore', '--undo');
    assert.equal(repo.read('state'), 'broken\n');
  });
});
