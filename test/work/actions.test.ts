import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { appendFileSync, statSync } from 'node:fs';
import { callMain } from '../support/call-main';
import { hook } from '../support/hooks';
import { CLI, eventually, folderWith, HANG_MS, repoWith, TestProject } from '../support/project';
import { ClaudeTranscript } from '../support/transcripts';

const JOURNAL = '.git/baton/journal.jsonl';
const COUNT = 'echo "$BATON_ACTION_KEY" >> ../runs';
const argsOf = (script: string, ...flags: string[]) => [
  'action',
  'run',
  '--key',
  'deploy',
  ...flags,
  '--',
  'sh',
  '-c',
  `${COUNT}; ${script}`,
];
/** An action that has ended no longer names Baton's process, so most tests need none. Those that do use `repo.baton`. */
const inProcess = ({ dir, env }: TestProject, ...argv: string[]) =>
  callMain({ argv, cwd: dir, env, timeoutMs: HANG_MS });
const run = (repo: TestProject, script = 'true', ...flags: string[]) => inProcess(repo, ...argsOf(script, ...flags));
const runs = (repo: TestProject) => (repo.has('../runs') ? repo.read('../runs').split('\n').length - 1 : 0);
const stateOf = (repo: TestProject) => repo.json('action', 'list').actions.find(({ key }) => key === 'deploy')?.state;
const UNTIL_TOLD = 'until test -f ../go; do sleep 0.05; done';

describe('an action @slow', () => {
  it('runs once with its key, and then gives its stored output', () => {
    const repo = repoWith();
    const script = 'echo 已发布; echo careful >&2';
    assert.deepEqual(run(repo, script), { status: 0, stdout: '已发布\n', stderr: 'careful\n' });
    const again = run(repo, script);
    assert.deepEqual([again.status, again.stdout, repo.read('../runs')], [0, '已发布\n', 'deploy\n']);
    assert.match(again.stderr, /^careful\n.*is done, so nothing was run/);
    assert.deepEqual([JSON.parse(run(repo, script, '--json').stdout).ran, stateOf(repo)], [false, 'done']);
  });

  it('passes its words, input and folder on unchanged', () => {
    const repo = repoWith({ 'src/a.js': '' });
    const args = [
      '-C',
      'src',
      'action',
      'run',
      '--key',
      'k',
      '--',
      'sh',
      '-c',
      'cat; ls; printf "[%s]" "$@"',
      'sh',
      '$HOME',
      'a b',
      '',
      '--json',
    ];
    const { stdout } = spawnSync(process.execPath, [CLI, ...args], {
      cwd: repo.dir,
      env: repo.env,
      input: 'in\n',
      encoding: 'utf8',
    });
    assert.equal(stdout, 'in\na.js\n[$HOME][a b][][--json]');
  });

  it('has its intent in the journal before it starts', () => {
    assert.match(run(repoWith(), `cat ${JOURNAL}`).stdout, /"key":"deploy","data":\{"state":"running"/);
  });

  it('refuses another command under the same key, and shows both', () => {
    const repo = repoWith();
    run(repo, 'echo one');
    const { status, stderr } = run(repo, 'echo two');
    assert.match(stderr, /recorded: .*echo one.*\n +given: .*echo two/);
    assert.deepEqual([status, runs(repo)], [2, 1]);
  });

  it('refuses the same words in another folder, in whichever worktree', () => {
    const repo = repoWith({ 'api/PROGRESS.md': '# API\n', 'web/PROGRESS.md': '# Web\n' });
    repo.git('worktree', 'add', '-q', '../other');
    const runIn = (folder: string) => inProcess(repo, '-C', folder, ...argsOf('true'));
    assert.deepEqual(
      ['api', '../other/api', 'web', '../other/web', '.'].map((folder) => runIn(folder).status),
      [0, 0, 2, 2, 2],
    );
    assert.match(runIn('web').stderr, /in another folder.*\n +recorded: \.\/api\n +given: +\.\/web/);
    assert.deepEqual([repo.read('runs'), repo.has('../other/runs'), runs(repo)], ['deploy\n', false, 0]);
  });

  it('stays unconfirmed if its probe cannot reach the service, and says why', () => {
    const repo = repoWith();
    run(repo, 'exit 28');
    const { status, stderr } = run(repo, 'exit 28', '--probe', 'cat service | grep -q paid');
    assert.match(stderr, /^cat: service: No such file[^]*may not have reached its service/);
    assert.deepEqual([status, runs(repo), stateOf(repo)], [3, 1, 'unconfirmed']);
  });

  it('is unconfirmed after a failure, until a probe settles it', () => {
    const repo = repoWith();
    const exits = [[], [], ['--probe', 'exit 2'], ['--probe', 'no-such-probe']].map(
      (flags) => run(repo, 'exit 7', ...flags).status,
    );
    assert.deepEqual([exits, runs(repo), stateOf(repo)], [[1, 3, 3, 3], 1, 'unconfirmed']);
    assert.deepEqual([run(repo, 'exit 7', '--probe', 'exit 1').status, runs(repo)], [1, 2]);
    assert.deepEqual(
      [run(repo, 'exit 7', '--probe', 'grep -q "^$BATON_ACTION_KEY$" ../runs').status, runs(repo), stateOf(repo)],
      [0, 2, 'done'],
    );
  });

  it('or until a person does', () => {
    const repo = repoWith();
    run(repo, 'exit 7');
    repo.ok('action', 'resolve', 'deploy', 'not-done');
    assert.deepEqual([stateOf(repo), run(repo, 'exit 7').status, runs(repo)], ['not-done', 1, 2]);
    repo.ok('action', 'resolve', 'deploy', 'done');
    assert.deepEqual([run(repo, 'exit 7').status, runs(repo)], [0, 2]);
  });

  for (const [name, script] of Object.entries({
    'prints on': `${UNTIL_TOLD}; echo still here; touch ../finished`,
    'has cleared its environment': `exec env -i sh -c '${UNTIL_TOLD}; touch ../finished'`,
    'has left a child behind': `(${UNTIL_TOLD}; touch ../finished) & kill -9 $PPID`,
  })) {
    it(`is still running as the orphan of a killed Baton, if it ${name}`, async () => {
      const repo = repoWith();
      const { pid, exit } = repo.start(...argsOf(script));
      await eventually(() => assert.equal(runs(repo), 1));
      if (!name.includes('child')) process.kill(pid, 'SIGKILL');
      await exit;
      const retry = () => repo.baton(...argsOf(script, '--probe', 'test -f ../finished'));
      assert.deepEqual([retry().status, stateOf(repo)], [3, 'running']);
      assert.deepEqual(
        [repo.baton('action', 'resolve', 'deploy', 'not-done').status, repo.baton('prune', '--all').status],
        [3, 3],
      );
      repo.write({ '../go': '' });
      await eventually(() => assert.equal(stateOf(repo), 'unconfirmed'));
      assert.deepEqual([retry().status, runs(repo)], [0, 1]);
    });
  }

  it('is ended with Baton by a SIGTERM, and is unconfirmed even if it then exits 0', async () => {
    const repo = repoWith();
    const { pid, exit } = repo.start(...argsOf('trap "exit 0" TERM; touch ../ready; sleep 600 & wait'));
    await eventually(() => assert.ok(repo.has('../ready')));
    process.kill(pid, 'SIGTERM');
    assert.equal(await exit, 1);
    await eventually(() => assert.equal(stateOf(repo), 'unconfirmed'));
  });

  it('keeps its key across worktrees, a reset, a clean, a restore and pruning', () => {
    const repo = repoWith();
    const { id } = repo.json('snapshot');
    run(repo, 'echo sent');
    repo.shell('git reset -q --hard && git clean -qfdx && git worktree add -q ../other');
    repo.ok('restore', id);
    assert.equal(repo.json('prune', '--older-than', '0.001s').logs, 1);
    assert.deepEqual(
      [run(new TestProject(repo.path('../other')), 'echo sent').stdout, runs(repo)],
      ['(The output has been pruned.)\n', 1],
    );
  });

  it('keeps its key behind any number of later ones', () => {
    const repo = repoWith();
    run(repo);
    const last = repo.read(JOURNAL).trim().split('\n').at(-1) ?? '';
    appendFileSync(
      repo.path(JOURNAL),
      Array.from({ length: 500 }, (_, index) => `${last.replace('"deploy"', `"k${index}"`)}\n`).join(''),
    );
    assert.equal(repo.json('status').actions.length, 30);
    assert.deepEqual([run(repo).status, runs(repo), repo.json('action', 'list').actions.length], [0, 1, 501]);
  });

  it('works without git', () => {
    const folder = folderWith();
    assert.deepEqual([run(folder).status, run(folder).status, runs(folder)], [0, 0, 1]);
  });

  it('keeps its key, and a question, through `git init`', () => {
    const folder = folderWith();
    run(folder, 'echo sent');
    folder.ok('ask', 'Open?');
    folder.git('init', '-q');
    assert.deepEqual(
      [run(folder, 'echo sent').stdout, runs(folder), folder.json('status').questions.length],
      ['sent\n', 1, 1],
    );
  });

  it('is not probed while a child of its failed command works on', async () => {
    const repo = repoWith();
    const script = `(${UNTIL_TOLD}; touch ../finished) & exit 1`;
    const retry = () => repo.baton(...argsOf(script, '--probe', 'test -f ../finished')).status;
    assert.deepEqual([retry(), retry()], [1, 3]);
    repo.write({ '../go': '' });
    await eventually(() => assert.equal(retry(), 0));
    assert.equal(runs(repo), 1);
  });

  it('stores its output capped, and its secrets masked, for its owner alone', () => {
    const repo = repoWith();
    const secret = 'ghp_abcdefghijklmnop1234567890';
    assert.ok(run(repo, `seq 200000; echo ${secret}`).stdout.endsWith(`\n200000\n${secret}\n`));
    const files = repo.shell('find .git/baton -type f').trim().split('\n');
    for (const file of files) {
      assert.doesNotMatch(repo.read(file), /ghp_/, file);
      assert.deepEqual([statSync(repo.path(file)).mode & 0o077, repo.bytes(file).length < 17_000], [0, true], file);
    }
    assert.match(run(repo, `seq 200000; echo ${secret}9`).stderr, /differ in a secret that is masked/);
  });

  it('burns no key on a mistyped program or on bad usage', () => {
    const repo = repoWith();
    const exits = [
      ['--key', 'k', '--', 'no-such-program'],
      ['--key', 'k'],
      ['--key', 'k', 'true'],
      ['--key', '', '--', 'true'],
      ['--key', 'a\nb', '--', 'true'],
      ['--key', 'k', '--probe', ' ', '--', 'true'],
    ].map((args) => inProcess(repo, 'action', 'run', ...args).status);
    assert.deepEqual([exits, repo.json('action', 'list').actions], [[1, 2, 2, 2, 2, 2], []]);
  });

  describe('with a damaged journal', () => {
    it('does not run on a guess, even with a probe, until a person says so', () => {
      const repo = repoWith();
      run(repo);
      repo.write({ [JOURNAL]: repo.read(JOURNAL).replaceAll('{"v":1', 'XXXXXX') });
      for (const flags of [[], ['--probe', 'exit 1']]) {
        const { status, stderr } = run(repo, 'true', ...flags);
        assert.match(stderr, /journal\.jsonl:2 is damaged/);
        assert.deepEqual([status, runs(repo)], [3, 1]);
      }
      repo.ok('action', 'resolve', 'deploy', 'not-done');
      assert.deepEqual([run(repo).status, runs(repo)], [0, 2]);
    });

    const losses = {
      zeroed: (text: string) => '\0'.repeat(text.length),
      'cut short': (text: string) => text.slice(0, 60),
      emptied: () => '',
    };
    for (const [how, lose] of Object.entries(losses)) {
      it(`does not run again where its record was ${how}`, () => {
        const repo = repoWith();
        run(repo);
        repo.write({ [JOURNAL]: lose(repo.read(JOURNAL)) });
        assert.deepEqual([run(repo).status, runs(repo)], [3, 1]);
        repo.ok('action', 'resolve', 'deploy', 'not-done');
        assert.deepEqual([run(repo).status, runs(repo)], [0, 2]);
      });
    }

    it('takes a torn result for an unconfirmed action, and still runs others', () => {
      const repo = repoWith();
      repo.ok(...argsOf('true'));
      repo.write({ [JOURNAL]: repo.read(JOURNAL).slice(0, -60) });
      assert.deepEqual([stateOf(repo), run(repo).status, runs(repo)], ['unconfirmed', 3, 1]);
      repo.ok('action', 'run', '--key', 'other', '--', 'true');
      assert.deepEqual([run(repo, 'true', '--probe', 'exit 0').status, stateOf(repo)], [0, 'done']);
    });

    it('does not run where the journal is from a newer Baton', () => {
      const repo = repoWith({}).write({ [JOURNAL]: '{"v":2}\n' });
      assert.deepEqual([run(repo).status, runs(repo)], [2, 0]);
    });
  });

  describe('that needs approval', () => {
    function asked() {
      const repo = repoWith({ 'app.js': 'one' });
      assert.deepEqual([run(repo, 'true', '--needs-approval').status, stateOf(repo)], [3, 'awaiting-approval']);
      return repo;
    }

    it('waits for it, with the flag or without, and a change to the notes does not void it', () => {
      const repo = asked();
      assert.deepEqual([run(repo).status, runs(repo)], [3, 0]);
      const session = new ClaudeTranscript(repo.dir).reply(20_000);
      assert.equal(hook(repo, session), '');
      assert.match(repo.ok('action', 'approve', 'deploy'), /Command: sh -c .*\nCode: \w{12}[^]*\nApproved deploy\. /);
      assert.match(hook(repo, session), /"deploy".* is approved/);
      repo.ok('note', '--next', 'Deploy');
      assert.deepEqual([run(repo.commit()).status, runs(repo)], [0, 1]);
    });

    const lapses: [string, (repo: TestProject) => unknown, RegExp, string?][] = [
      ['the code has changed', (repo) => repo.write({ 'app.js': 'two' }), /The code has changed: app\.js\./],
      ['the command has changed', () => undefined, /echo more.*The command was `sh -c .*true'`/, 'echo more'],
      ['it was revoked', (repo) => repo.ok('action', 'revoke', 'deploy'), /was revoked/],
      ['it has expired', (repo) => repo.ok('action', 'approve', 'deploy', '--for', '0.001s'), /expired at/],
    ];
    for (const [why, change, words, script] of lapses) {
      it(`asks again, and says why, if ${why}`, () => {
        const repo = asked();
        repo.ok('action', 'approve', 'deploy', '--for', '2h');
        change(repo);
        const { status, stderr } = run(repo, script);
        assert.match(stderr, words);
        assert.deepEqual([status, runs(repo), stateOf(repo)], [3, 0, 'awaiting-approval']);
        repo.ok('action', 'approve', 'deploy');
        assert.deepEqual([run(repo, script).status, runs(repo)], [0, 1]);
      });
    }

    it('asks again in another folder, and masks nothing that a shell would run', () => {
      const repo = repoWith({ 'prod/deploy.sh': '' });
      const script = 'TOKEN=$(touch${IFS}hidden) true';
      assert.ok(run(repo, script, '--needs-approval').stderr.includes(script));
      repo.ok('action', 'approve', 'deploy');
      assert.match(inProcess(repo, '-C', 'prod', ...argsOf(script)).stderr, /in \.\/prod\. The folder was \.\/\./);
    });

    it('checks it again before a second attempt', () => {
      const repo = repoWith();
      run(repo, 'exit 1', '--needs-approval');
      repo.ok('action', 'approve', 'deploy');
      run(repo, 'exit 1');
      assert.deepEqual([run(repo.write({ 'fix.js': '' }), 'exit 1', '--probe', 'exit 1').status, runs(repo)], [3, 1]);
    });
  });

  for (const variable of ['CLAUDE_CODE_CHILD_SESSION', 'CODEX_THREAD_ID']) {
    it(`leaves a person’s decisions to a person, where ${variable} is set`, () => {
      const repo = repoWith();
      repo.env[variable] = '1';
      run(repo, 'true', '--needs-approval');
      const [question, wait] = [repo.json('ask', 'Why?').id, repo.json('wait', 'CI', '--until', 'true').id];
      const before = repo.read(JOURNAL);
      const refused = [
        ['action', 'approve', 'deploy'],
        ['action', 'resolve', 'deploy', 'done'],
        ['answer', question, 'So'],
        ['resolve', question],
        ['wait', '--allow', wait],
        ['prune', '--all'],
      ];
      assert.deepEqual(
        refused.map((args) => repo.baton(...args).status),
        refused.map(() => 3),
      );
      assert.equal(repo.read(JOURNAL), before);
    });
  }

  it('is in the brief as done, unconfirmed or safe to run, each apart', () => {
    const repo = repoWith();
    for (const [key, program] of Object.entries({ sent: 'true', lost: 'false', safe: 'false' })) {
      inProcess(repo, 'action', 'run', '--key', key, '--', program);
    }
    repo.ok('action', 'resolve', 'safe', 'not-done');
    assert.match(
      repo.ok('brief'),
      /- Unconfirmed[^\n"]*"lost" \("false"\)\.\n- Done[^\n"]*"sent" \("true"\)\.\n- Safe to run[^\n"]*"safe" \("false"\)\.\n/,
    );
  });
});
