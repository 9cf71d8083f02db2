import assert from 'node:assert/strict';
import { chmodSync, mkdirSync, readdirSync, rmSync, utimesSync } from 'node:fs';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { buildSync } from 'esbuild';
import { withLock } from '../../src/base/lock';
import { HEARTBEAT_MS } from '../../src/base/process';
import { bareFiles } from '../support/calculator';
import { ANY_CHANGE, killedAt, killPoints, type KillPoint } from '../support/kill';
import { CHECKOUT, CLI, eventually, repoWith, type TestProject } from '../support/project';
import { seeded } from '../support/random';
import { batonIn, needsSandboxes, startIn, type SANDBOXES } from '../support/sandbox';
import { scratchFolder } from '../support/scratch';

type Sandbox = keyof typeof SANDBOXES;

const ROUNDS = seeded(10, 30).numRuns;
/** A key is looked up in the whole journal, so a fresh project keeps the late rounds as quick as the first. */
const ROUNDS_PER_PROJECT = 100;
const UNTIL_TOLD = 'touch ../begun; until test -f ../go; do sleep 0.05; done';

describe('across PID namespaces @slow', () => {
  needsSandboxes();
  let racerScript: string;
  const started: ReturnType<typeof startIn>[] = [];
  before(() => {
    racerScript = path.join(scratchFolder(), 'racer.js');
    buildSync({
      entryPoints: [path.join(CHECKOUT, 'test/support/racer.ts')],
      outfile: racerScript,
      bundle: true,
      platform: 'node',
      loader: { '.md': 'text' },
      mainFields: ['module', 'main'],
    });
  });
  const killAll = () => Promise.all(started.splice(0).map(({ kill }) => kill()));
  afterEach(killAll);

  function start(sandbox: Sandbox, repo: TestProject, ...words: string[]) {
    const running = startIn(sandbox, repo, words);
    started.push(running);
    return running;
  }

  function racerIn(sandbox: Sandbox, repo: TestProject, point?: KillPoint) {
    // The first process of a namespace cannot kill itself, so a shell takes that place, and ends the rest as it goes.
    const shell = point && sandbox !== 'none' ? ['sh', '-c', '"$@"; exit', 'sh'] : [];
    const doomed = point && killedAt(repo, { ...point, group: sandbox === 'none' });
    const running = start(sandbox, doomed ?? repo, ...shell, process.execPath, racerScript);
    const answers = createInterface(running.child.stdout)[Symbol.asyncIterator]();
    running.child.stdin.on('error', () => undefined);
    const ask = async (line: string) => {
      running.child.stdin.write(`${line}\n`);
      return String((await answers.next()).value ?? 'killed');
    };
    return { ...running, sandbox, ask, isDoomed: point !== undefined };
  }

  it('racing rounds repeat no action and lose no note, also where a racer is killed', async function () {
    this.timeout(0);
    const sandboxes: Sandbox[] = ['none', 'container', 'outerProc', 'readOnlyGit'];
    // In every ten rounds, each sandbox loses a racer. Even the one that only takes notes has 50 steps in them.
    const points = killPoints([[ANY_CHANGE, 1, 50]], sandboxes.length * Math.ceil(ROUNDS / 10));
    let kills = 0;
    for (let first = 0; first < ROUNDS; first += ROUNDS_PER_PROJECT) {
      const repo = repoWith({ 'PROGRESS.md': '# Progress\n\n## Next Steps\n1. Race\n' }).write({ '../runs': '' });
      let racers: ReturnType<typeof racerIn>[] = [];
      const [noted, done]: [string[], string[]] = [[], []];
      for (let round = first; round < Math.min(ROUNDS, first + ROUNDS_PER_PROJECT); round++) {
        if (round % 10 === 0) {
          await killAll();
          racers = sandboxes.map((sandbox) => racerIn(sandbox, repo, points.pop()));
        }
        const key = `pay-${round}`;
        const answers = new Set<string>();
        const racing = racers.map(async (racer) => {
          const { sandbox, ask, isDoomed } = racer;
          const lesson = `lesson-${round}-${sandbox}-end`;
          const jobs = sandbox === 'readOnlyGit' ? [`note ${lesson}`] : [`note ${lesson}`, `act ${key}`];
          for (const job of round % 2 === 0 ? jobs : jobs.toReversed()) {
            const answer = await ask(job);
            answers.add(answer);
            if (answer === 'killed' && isDoomed) {
              kills++;
              return racerIn(sandbox, repo);
            }
            if (answer === 'noted') noted.push(lesson);
            else if (answer === 'done') done.push(key);
            else assert.match(`${job}: ${answer}`, /^act .*: (running|unconfirmed)$/);
          }
          return racer;
        });
        racers = await Promise.all(racing);
        if (!answers.has('killed')) assert.ok(answers.has('done') && !answers.has('unconfirmed'), [...answers].join());
      }
      await killAll();
      const [runs, notes] = [repo.read('../runs').split('\n'), repo.read('PROGRESS.md')];
      assert.deepEqual(
        {
          repeated: runs.filter((key, index) => runs.indexOf(key) !== index),
          neverRan: done.filter((key) => !runs.includes(key)),
          lost: noted.filter((lesson) => !notes.includes(lesson)),
        },
        { repeated: [], neverRan: [], lost: [] },
      );
    }
    assert.ok(kills >= sandboxes.length * Math.floor(ROUNDS / 10), `only ${kills} kills`);
  });

  const pairs: [Sandbox, Sandbox][] = [
    ['container', 'none'],
    ['none', 'container'],
    ['outerProc', 'container'],
    ['container', 'outerProc'],
  ];
  for (const [inside, outside] of pairs) {
    it(`a lock stays with a stalled owner (${inside}), and is freed at its death (by ${outside})`, async () => {
      const repo = repoWith();
      const [owner, other] = [racerIn(inside, repo), racerIn(outside, repo)];
      assert.equal(await owner.ask('hold ../lock'), 'holding');
      owner.signal('SIGSTOP');
      for (const sign of readdirSync(repo.path('../lock'))) utimesSync(repo.path(`../lock/${sign}`), 1, 1);
      assert.equal(await other.ask('take ../lock'), 'blocked');
      await owner.kill();
      await eventually(async () => assert.equal(await other.ask('take ../lock'), 'abandoned'));
      assert.equal(await other.ask('take ../lock'), 'free');
    });
  }

  it('an owner that cannot tell its kernel keeps its lock, and loses it once it is dead and silent', async () => {
    const repo = repoWith();
    const [owner, other] = [racerIn('withoutProc', repo), racerIn('none', repo)];
    assert.deepEqual([await owner.ask('hold ../lock'), await other.ask('take ../lock')], ['holding', 'blocked']);
    await owner.kill();
    for (const sign of readdirSync(repo.path('../lock'))) utimesSync(repo.path(`../lock/${sign}`), 1, 1);
    assert.equal(await other.ask('take ../lock'), 'abandoned');
  });

  it('an owner on another kernel keeps its lock while it touches its sign, whatever its clock says', async () => {
    const lock = path.join(scratchFolder(), 'lock');
    const sign = path.join(lock, '7_unknown_@darwin-_x');
    mkdirSync(sign, { recursive: true });
    let clock = 1;
    utimesSync(sign, clock, clock);
    const beating = setInterval(() => utimesSync(sign, ++clock, clock), 100);
    await assert
      .rejects(
        withLock(lock, () => sleep(0), 0),
        { kind: 'blocked' },
      )
      .finally(() => clearInterval(beating));
  });

  it('an owner that was taken for dead in its sleep writes nothing when it wakes', async () => {
    const repo = repoWith({ 'notes.txt': 'newer' });
    const owner = racerIn('container', repo);
    await owner.ask('hold ../lock');
    owner.signal('SIGSTOP');
    rmSync(repo.path('../lock'), { recursive: true });
    // Only an owner that has missed two beats looks whether it still has its lock.
    await sleep(2 * HEARTBEAT_MS + 100);
    owner.signal('SIGCONT');
    assert.deepEqual([await owner.ask('notes.txt'), repo.read('notes.txt')], ['blocked', 'newer']);
  });

  it('an action is running for as long as its command is, after its Baton has been killed', async () => {
    const repo = repoWith();
    const action = [
      'action',
      'run',
      '--key',
      'k',
      '--probe',
      'exit 1',
      '--',
      'sh',
      '-c',
      `kill -9 $PPID; ${UNTIL_TOLD}`,
    ];
    start('container', repo, 'sh', '-c', '"$@"; sleep 600', 'sh', process.execPath, CLI, ...action);
    const state = () => JSON.parse(batonIn('container', repo, 'action', 'list', '--json').stdout).actions[0].state;
    await eventually(() => assert.ok(repo.has('../begun')));
    assert.deepEqual([state(), batonIn('container', repo, ...action).status], ['running', 3]);
    repo.write({ '../go': '' });
    await eventually(() => assert.equal(state(), 'unconfirmed'));
    repo.ok('action', 'resolve', 'k', 'done');
    assert.equal(repo.shell('find .git -type p'), '');
  });

  it('the child of a failed action holds its probe back', async () => {
    const repo = repoWith();
    const script = `echo ran >> ../runs; (${UNTIL_TOLD}; touch ../paid) & exit 1`;
    const action = ['action', 'run', '--key', 'k', '--probe', 'test -f ../paid', '--', 'sh', '-c', script];
    assert.deepEqual([repo.baton(...action).status, batonIn('container', repo, ...action).status], [1, 3]);
    repo.write({ '../go': '' });
    await eventually(() => assert.equal(batonIn('container', repo, ...action).status, 0));
    assert.equal(repo.read('../runs'), 'ran\n');
  });

  it('a run is live while its runner is, and is not taken up while its agent works on', async () => {
    const repo = repoWith(bareFiles());
    const [begun, go] = [repo.path('../begun'), repo.path('../go')];
    repo.write({ '../bin/claude': `#!/bin/sh\ntouch ${begun}; until test -f ${go}; do sleep 0.05; done\n` });
    chmodSync(repo.path('../bin/claude'), 0o755);
    repo.env.PATH = `${repo.path('../bin')}${path.delimiter}${repo.env.PATH ?? ''}`;
    const killWhenTold = '"$@" & until test -f ../kill; do sleep 0.05; done; kill -9 $!; sleep 600';
    const run = [process.execPath, CLI, 'run', 'start', '--engine', 'claude', '--foreground', '--yes'];
    start('container', repo, 'sh', '-c', killWhenTold, 'sh', ...run);
    const state = () => JSON.parse(batonIn('container', repo, 'run', 'status', '--json').stdout).state;
    await eventually(() => assert.ok(repo.has('../begun')), 40_000);
    assert.equal(state(), 'working');
    repo.write({ '../kill': '' });
    await eventually(() => assert.equal(state(), 'paused'));
    assert.match(batonIn('container', repo, 'run', 'stop').stderr, /still running in another sandbox/);
    repo.write({ '../go': '' });
    await eventually(() => assert.equal(batonIn('container', repo, 'run', 'stop').status, 0));
    assert.equal(state(), 'stopped');
  });

  it('a commit that outlives its Baton is left to finish, and the index then catches up', async () => {
    const repo = repoWith({ 'app.js': 'one' }).write({ 'app.js': 'two' });
    repo.hook('commit-msg', UNTIL_TOLD);
    const killWhenBegun =
      '"$@" & until test -f ../begun; do sleep 0.05; done; kill -9 $!; wait; touch ../killed; sleep 600';
    start(
      'container',
      repo,
      'sh',
      '-c',
      killWhenBegun,
      'sh',
      process.execPath,
      CLI,
      'checkpoint',
      '--all',
      '-m',
      'Two',
    );
    await eventually(() => assert.ok(repo.has('../killed')));
    repo.ok('status');
    repo.write({ '../go': '' });
    await eventually(() => {
      repo.ok('status');
      assert.deepEqual([repo.git('show', 'HEAD:app.js'), repo.git('status', '--porcelain')], ['two', '']);
    });
  });
});
