import assert from 'node:assert/strict';
import { appendFileSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { ADD, ApiRun, bash, call, inTurn, write } from '../support/api-run';
import { Service } from '../support/model/service';
import { TestProject } from '../support/project';

const NOTICE = 'good point to hand this session off';
const LOOK = call('glob', { pattern: '*.sh' });

describe('a conversation on the API engine @slow', () => {
  let service: Service;
  let run: ApiRun;
  const roles = () => service.conversation.messages.map(({ role }) => role).join(' ');
  const textOf = (role: string) =>
    JSON.stringify(service.conversation.messages.filter((message) => message.role === role));
  const logOf = ({ log }) => readFileSync(log, 'utf8');

  beforeEach(async () => {
    service = await new Service().start();
    run = new ApiRun(service);
  });
  afterEach(() => {
    run.repo.baton('run', 'stop');
    service.stop();
  });

  /** Leaves it paused after two replies, at a command that waits for approval. */
  async function interrupted(...flags: string[]) {
    service.model = inTurn(LOOK, bash('true'), ADD);
    await run.start(...flags);
    const question = await run.question();
    const status = run.repo.json('run', 'pause');
    run.repo.ok('answer', question, 'allow');
    return run.conversationFile(status);
  }

  describe('at the threshold', () => {
    const past = { ...LOOK, tokens: 610_000 };
    const script = () =>
      inTurn({ ...LOOK, tokens: 599_000 }, past, past, { ...call('handoff', { next: 'Add' }), tokens: 620_000 });

    it('is told once, in a system message, and hands off', async () => {
      service.model = script();
      const { worktree, branch } = await run.play('--threads');
      assert.equal(roles(), 'user assistant user assistant user system assistant user assistant user');
      assert.match(textOf('system'), new RegExp(NOTICE));
      assert.match(textOf('user'), /The handoff is done. End your turn/);
      assert.match(run.repo.git('log', branch), /handed off at 62%/);
      const [{ window, windowSource, model }] = new TestProject(worktree).json('context').sessions;
      assert.deepEqual([window, windowSource, model, service.refusals], [1e6, 'reported', 'claude-sonnet-5-6', []]);
    });

    for (const [model, refusals] of Object.entries({ 'claude-sonnet-5': 0, 'some-gateway-model': 1 })) {
      it(`is told in user text on ${model}`, async () => {
        service.model = script();
        service.takesSystemMessages = false;
        await run.play('--model', model, '--threads');
        assert.deepEqual([textOf('user').split(NOTICE).length, service.refusals.length], [2, refusals]);
      });
    }

    it('is sent back once if it stops without a handoff, and then Baton hands off for it', async () => {
      service.model = () => ({ text: 'Done.', tokens: 610_000 });
      const { branch } = await run.play();
      assert.deepEqual([roles(), service.refusals], ['user assistant user', []]);
      assert.match(run.repo.git('log', branch), /Baton handed off for a session/);
    });

    it('assumes a window, and says so, where there is no Models API', async () => {
      service.window = null;
      service.model = inTurn({ ...LOOK, tokens: 121_000 });
      const [{ window, windowSource }] = new TestProject((await run.play()).worktree).json('context').sessions;
      assert.deepEqual([window, windowSource, textOf('system').includes(NOTICE)], [200_000, 'assumed', true]);
    });
  });

  it('hears a direction in a system message, and what quotes a file only in the user turn', async () => {
    const tell = () => (run.repo.batonInNewProcess('run', 'tell', 'Use expr'), write('feature_list.json', '[]'));
    service.model = inTurn(tell, call('repair'), ADD);
    assert.equal((await run.play()).state, 'done');
    assert.match(textOf('system'), /state of the task has changed.*Use expr/);
    assert.doesNotMatch(textOf('system'), /calculator can add/);
    assert.match(JSON.stringify(service.conversation.messages[2]), /calculator can add”, was deleted/);
  });

  it('resumes with the system and tools that it began with, and only appends to its file', async () => {
    const file = await interrupted();
    // As if an older Baton had begun it with other words.
    const [start = ''] = readFileSync(file, 'utf8').trim().split('\n');
    const older = { ...JSON.parse(start), system: 'Older words', tools: JSON.parse(start).tools.slice(0, 5) };
    const before = `${JSON.stringify(older)}\n{"v":1,"n":1,"type":"mess`;
    writeFileSync(file, before);
    assert.equal((await run.playOn()).state, 'done');
    assert.deepEqual([service.conversation.system, service.conversation.tools], [older.system, older.tools]);
    assert.ok(readFileSync(file, 'utf8').startsWith(before));
    assert.equal(statSync(file).mode & 0o777, 0o600);
  });

  for (const [damage, edit] of Object.entries({
    'has been changed': (text: string) => text.replace('*.sh', '*.js'),
    'is damaged': (text: string) => text.replace(/^.*"type":"call".*$/m, ''),
  })) {
    it(`is not sent if its file ${damage}: a fresh session takes over`, async () => {
      const file = await interrupted();
      writeFileSync(file, edit(readFileSync(file, 'utf8')));
      const ended = await run.playOn();
      assert.deepEqual([ended.state, ended.sessions, service.refusals], ['done', 2, []]);
      assert.match(logOf(ended), new RegExp(`This conversation ${damage}`));
    });
  }

  it('is left untouched if a newer Baton has written to it', async () => {
    const file = await interrupted();
    appendFileSync(file, '{"v":2}\n');
    const before = readFileSync(file, 'utf8');
    assert.match((await run.playOn()).reason, /newer Baton/);
    assert.equal(readFileSync(file, 'utf8'), before);
  });

  it('switches to drop_block for good when the service reports a mismatch, and shows what is dropped', async () => {
    service.isDistrustful = true;
    await interrupted('--threads');
    const { state, api } = await run.playOn();
    assert.deepEqual([state, api.mismatches, api.dropped], ['done', 1, { prefix_binding_mismatch: 1 }]);
    assert.equal(service.refusals.length, 1);
    assert.match(run.repo.ok('run', 'status'), /Dropped thinking blocks: 1 \(prefix_binding_mismatch\)/);
  });

  it('replays a thread that another has continued', async () => {
    service.model = inTurn(LOOK, () => (setImmediate(() => service.continueThreads()), LOOK), ADD);
    const { state, api } = await run.play('--threads');
    assert.deepEqual([state, service.refusals, api.requests.replayed.count], ['done', ['thread_already_continued'], 1]);
  });

  for (const threads of ['unsupported', 'ignored'] as const) {
    it(`goes on without threads where they are ${threads}`, async () => {
      Object.assign(service, { threads, model: inTurn(LOOK, LOOK, ADD) });
      assert.deepEqual([(await run.play('--threads')).state, service.refusals.length], ['done', 1]);
    });
  }

  for (const threads of [[], ['--threads']]) {
    it(`runs no tool of a reply that did not arrive whole ${threads.join()}`, async () => {
      const never = write('never', '');
      service.model = inTurn(
        { ...never, midway: 'overload' },
        LOOK,
        { ...never, midway: 'cut' },
        { ...never, stop: 'max_tokens' },
        { stop: 'max_tokens', unsigned: true },
        { ...never, stop: 'schema_enforcement_failed' },
        LOOK,
        { text: 'Searching.', stop: 'pause_turn' },
        { ...never, stop: 'server_timeout' },
        { ...never, stop: 'a_future_reason' },
        ADD,
        { text: 'Done.', stop: 'stop_sequence' },
      );
      const { state, worktree } = await run.play(...threads);
      assert.deepEqual([state, new TestProject(worktree).has('never'), service.refusals], ['done', false, []]);
      assert.equal(textOf('user').split('so this was not run').length, 3);
    });
  }

  for (const [how, answer, logged] of [
    ['refuses', { ...ADD, stop: 'refusal' }, /The model refused[^]*Attempt 1 failed/],
    ['fills its window', { ...ADD, stop: 'model_context_window_exceeded' }, /window is full(?![^]*Attempt 1)/],
    ['is too long', { error: { status: 400, message: 'prompt is too long' } }, /too long(?![^]*Attempt 1)/],
    ['never finishes', { text: 'And', stop: 'max_tokens' }, /5 replies in a row did not finish/],
  ] as const) {
    it(`ends its session when it ${how}`, async () => {
      service.model = () => answer;
      const ended = await run.play();
      assert.match(ended.reason, /limit of 1 session/);
      assert.match(logOf(ended), logged);
    });
  }

  it('stops on a bad key, and goes on with the same session once that is mended', async () => {
    service.model = inTurn(LOOK, { error: { status: 401, message: 'invalid API key' } }, ADD);
    assert.match((await run.play()).reason, /was refused: 401 invalid API key/);
    const { state, sessions } = await run.playOn();
    assert.deepEqual([state, sessions, roles()], ['done', 1, 'user assistant user assistant user']);
  });

  it('is refused without a key, with a cost limit, or with an address that the repository sets', () => {
    const start = (...flags: string[]) => run.repo.baton('run', 'start', '--engine', 'api', ...flags).stderr;
    assert.match(start('--max-cost', '5'), /reports no cost/);
    run.repo.write({ '.env': `ANTHROPIC_BASE_URL=${service.url}\n` });
    assert.match(start(), /may come from this repository’s .env/);
    delete run.repo.env.ANTHROPIC_API_KEY;
    assert.match(start(), /Set ANTHROPIC_API_KEY/);
    assert.deepEqual([run.repo.json('run', 'status').state, service.requests], ['idle', []]);
  });

  it('is pruned once it is old and another run has begun', async () => {
    service.model = inTurn(ADD, { text: 'Done.' }, ADD);
    const files = [run.conversationFile(await run.play()), run.conversationFile(await run.play())];
    run.repo.ok('prune', '--older-than', '0.001s');
    assert.deepEqual(
      files.map((file) => statSync(file, { throwIfNoEntry: false }) !== undefined),
      [false, true],
    );
  });
});
