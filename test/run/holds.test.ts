import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { ADD, ApiRun, bash, following } from '../support/api-run';
import { bareFiles, featureList } from '../support/calculator';
import { hook } from '../support/hooks';
import { Service } from '../support/model/service';
import { eventually, HANG_MS } from '../support/project';
import { untilRun } from '../support/runs';
import { ClaudeTranscript } from '../support/transcripts';
import { inShellOf } from '../support/worktrees';

describe('a run beside a session @slow', () => {
  let service: Service;
  beforeEach(async () => (service = await new Service().start()));
  afterEach(() => service.stop());

  it('holds its own feature, and takes that of the session last', async () => {
    const run = new ApiRun(service, bareFiles(featureList(['add', 'sub', 'mul'])));
    const { repo } = run;
    const begin = (session = new ClaudeTranscript(repo.dir).prompt('Go')) =>
      /Next feature: (\w+)/.exec(hook(repo, session, 'SessionStart'))?.[1];
    const signal = repo.path('../go-on');
    service.model = following(function* () {
      yield bash(`sh -c 'until test -f "${signal}"; do sleep 0.1; done'`);
      yield ADD;
    });
    // The session from which the user starts the run.
    const first = new ClaudeTranscript(repo.dir).prompt('Start a run');
    assert.equal(begin(first), 'add');
    await run.start('--max-sessions', '2');
    await eventually(() => assert.match(repo.ok('status'), /add: held by an unattended run/), HANG_MS);
    assert.match(hook(repo, first), /Another session \(an unattended run\) has since taken the feature/);
    assert.equal(begin(), 'sub');
    writeFileSync(signal, '');
    const { log } = await untilRun(repo, ({ state }) => state === 'stopped').then(() => run.status());
    assert.deepEqual(readFileSync(log, 'utf8').match(/(?<=coder: feature )\w+/g), ['add', 'mul']);
    await eventually(() => assert.doesNotMatch(repo.ok('status'), /held by an unattended run/));
    assert.doesNotMatch(inShellOf(repo, { id: 'another' }).ok('brief'), /holds feature add/);
  });
});
