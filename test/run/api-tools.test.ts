import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { isAllowed } from '../../src/run/engines/api/approval';
import { ADD, ApiRun, bash, call, inTurn, START, write } from '../support/api-run';
import { featureList, projectFiles } from '../support/calculator';
import { killedAt } from '../support/kill';
import { KEY, Service } from '../support/model/service';
import { blocksOf } from '../support/model/service-rules';
import { eventually, TestProject } from '../support/project';
import { untilHalted } from '../support/runs';
import { scratchFolder, writeFiles } from '../support/scratch';

describe('--allow', () => {
  const patterns = ['npm test *', 'git status', 'tail *', 'node --test test/*.js', 'make > out.log'];

  it('covers a command, or a chain of commands that it covers each', () => {
    const commands = [
      'npm test',
      'npm  test -- --grep "a; b" \'$(c)\' 退款',
      'npm test 2>&1 | tail -5',
      'git status && npm test >/dev/null; git status\n',
      'node --test test/a.js',
      'make > out.log',
    ];
    assert.deepEqual(
      commands.filter((command) => !isAllowed(command, patterns)),
      [],
    );
  });

  it('lets nothing ride on an allowed prefix', () => {
    const riders = ['; id', ' && id', ' || id', ' | sh', '\nid', '\rid', ' & id', ' &', ' |& id', ' $(id)', ' `id`'];
    const more = [' "$(id)"', ' $X', ' <(id)', ' > f', ' >> f', ' < f', ' >/dev/null/../f', ' 2>&1x', ' {a,b}', 'x'];
    const quoting = [" \\'; id; echo \\'", ' "\\""; id; echo "\\""', " #'\nid\n'", " 'open", ' <<E\nE', " $'\\n'"];
    const others = ['', ';', 'git status -s', 'X=1 npm test', '(npm test)', '"npm test"', 'node --test test/a -e b.js'];
    assert.deepEqual(
      [...[...riders, ...more, ...quoting].map((rider) => `npm test${rider}`), ...others].filter((command) =>
        isAllowed(command, patterns),
      ),
      [],
    );
  });
});

describe('the tools of the API engine @slow', () => {
  let service: Service;
  let run: ApiRun;
  const results = () =>
    service.conversation.messages
      .flatMap(blocksOf)
      .filter(({ type }) => type === 'tool_result')
      .map(({ content, is_error: isError }) => `${isError ? 'error' : 'ok'}: ${content}`);

  beforeEach(async () => {
    service = await new Service().start();
    run = new ApiRun(service);
  });
  afterEach(() => {
    run.repo.baton('run', 'stop');
    service.stop();
  });

  it('reach no file outside the worktree, by path or by link', async () => {
    const outside = scratchFolder();
    writeFiles(outside, { private: 'Mine' });
    run.repo.shell(`ln -s "${outside}" link`);
    run.repo.commit();
    const attempts = [
      call('read', { file_path: `${outside}/private` }),
      call('read', { file_path: 'link/private' }),
      call('grep', { pattern: 'Mine', path: outside }),
      write('link/new', ''),
      write('../new', ''),
      write('.git', 'gitdir: elsewhere'),
      call('read', {}),
      call('bash', { Command: 'touch link/new' }),
      call('no_such_tool'),
    ];
    service.model = inTurn({ calls: attempts.flatMap(({ calls = [] }) => calls) }, ADD);
    assert.equal((await run.play()).state, 'done');
    assert.deepEqual(
      results().map((result) => result.split(':')[0]),
      [...attempts.map(() => 'error'), 'ok'],
    );
    assert.deepEqual(readdirSync(outside), ['private']);
  });

  it('edit, search, verify and record, and never show the key', async () => {
    run.repo.write({ ...projectFiles(featureList(['add'])), 'key.txt': KEY }).commit();
    service.model = inTurn(
      write('ops/add.sh', 'echo $(($1 - $2))\n'),
      call('edit', { file_path: 'ops/add.sh', old_string: '-', new_string: '+' }),
      call('grep', { pattern: '\\$1 \\+' }),
      call('verify', { id: 'add' }),
      call('decide', { title: 'Use sh', why: 'It is there' }),
      bash('sh -c env'),
      call('read', { file_path: 'key.txt' }),
      bash('sh -c "baton run tell Hello"'),
      call('bash', { command: 'sh -c "echo begun; sleep 30"', timeout: 1 }),
    );
    const { state, branch } = await run.play();
    const [, , found, verified, , env, , told, slow] = results();
    assert.equal(state, 'done');
    assert.match(`${found} ${verified}`, /ops\/add.sh[^]*passed/);
    assert.match(env, /BATON_RUN=/);
    assert.doesNotMatch(env, /API_KEY/);
    assert.match(told, /Only a person can direct a run/);
    assert.match(slow, /^error: begun\nIt was ended after 1 s/);
    assert.equal(JSON.stringify(service.requests).includes(KEY), false);
    assert.match(run.repo.git('show', `${branch}:DECISIONS.md`), /Use sh/);
  });

  it('wait for the user outside --allow, however long, and pass a refusal on', async () => {
    const [chained, again] = [bash('sh -c true && touch rode'), bash('echo x >> count')];
    service.model = inTurn(chained, again, again, ADD);
    const { worktree } = await run.start('--max-silence', '2s');
    const first = await run.question();
    assert.match(run.repo.ok('status'), /sh -c true && touch rode/);
    const { elapsedMs } = run.status();
    // The user takes longer than the agent may be silent, and none of that time counts as work.
    await sleep(2500);
    const pausedAt = Date.now();
    assert.ok(run.repo.json('run', 'pause').elapsedMs - elapsedMs <= Date.now() - pausedAt);
    await run.resume('--max-silence', '20m');
    assert.equal(await run.question(), first);
    run.repo.ok('answer', first, 'No, use the write tool');
    run.repo.ok('answer', await run.question(first), '2');

    const { state, denials } = await untilHalted(run.repo);
    const built = new TestProject(worktree);
    assert.deepEqual([state, built.has('rode'), built.read('count')], ['done', false, 'x\nx\n']);
    assert.match(results()[0], /^error: The user did not allow.*use the write tool/);
    assert.deepEqual(denials, ['bash sh -c true && touch rode']);
    assert.doesNotMatch(run.repo.ok('brief'), /touch rode/);
  });

  it('do nothing for a call that lacks an argument, or that no system would start', async () => {
    service.model = inTurn(
      call('write', { file_path: 'calc.sh', file_text: '' }),
      call('edit', { file_path: 'calc.sh', old_string: 'op=', new_str: '' }),
      bash(`sh -c 'echo ${'x'.repeat(140_000)}'`),
      ADD,
    );
    const { state, worktree } = await run.play();
    assert.deepEqual([state, new TestProject(worktree).read('calc.sh')], ['done', run.repo.read('calc.sh')]);
    assert.equal(results().filter((result) => /^error: .*nothing was done/.test(result)).length, 3);
  });

  it('show the whole of a command whose mask would hide a part', async () => {
    service.model = inTurn(bash('echo MY_TOKEN=abcd&./other.sh'));
    await run.start();
    await run.question();
    for (const shown of [run.repo.ok('status'), run.repo.ok('run', 'status')]) assert.match(shown, /&\.\/other\.sh/);
  });

  it('ask again after a kill and a stop, and pass a long direction on whole', async () => {
    service.model = inTurn(bash('echo asked'), ADD);
    await run.start();
    await run.question();
    await run.kill();
    run.repo.ok('run', 'stop');
    assert.doesNotMatch(run.repo.ok('status'), /Allow this command/);
    await run.resume();
    const question = await run.question();
    run.repo.ok('run', 'tell', `${'Mind this. '.repeat(300)}The end.`);
    run.repo.ok('answer', question, 'allow');
    assert.deepEqual([(await untilHalted(run.repo)).denials, results()[0]], [[], 'ok: asked\nExit 0.']);
    assert.match(JSON.stringify(service.conversation), /Mind this. The end./);
  });

  it('leave no question behind when the run is stopped', async () => {
    service.model = inTurn(bash('true'));
    await run.start();
    await run.question();
    run.repo.ok('run', 'stop');
    assert.doesNotMatch(run.repo.ok('status'), /Allow this command/);
  });

  it('after a crash give a stored result, report an unknown outcome, and go on with the rest', async () => {
    const calls = ['echo 1 >> count; echo first', 'echo 2 >> count; sleep 30', 'echo 3 >> count'];
    service.model = inTurn(
      { calls: calls.map((text) => ({ name: 'bash', input: { command: `sh -c '${text}'` } })) },
      ADD,
    );
    const built = new TestProject((await run.start()).worktree);
    await eventually(() => assert.equal(built.read('count'), '1\n2\n'));
    await run.kill();
    const { state, sessions } = await run.playOn();
    assert.deepEqual([state, sessions, built.read('count')], ['done', 1, '1\n2\n3\n']);
    assert.match(results().join('|'), /^ok: first\nExit 0.\|error: [^|]*outcome is unknown[^|]*\|ok: Exit 0/);
  });

  it('after a crash repeat a read', async () => {
    service.model = inTurn(call('read', { file_path: 'calc.sh' }), ADD);
    const crashing = killedAt(run.repo, { matching: /^write .*"type":"result"/ });
    assert.equal(await crashing.start(...START, '--foreground').exit, null);
    await run.playOn();
    assert.match(results()[0], /^ok: .*op=\$1/);
  });
});
