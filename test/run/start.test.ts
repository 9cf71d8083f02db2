import assert from 'node:assert/strict';
import { classifyError } from '../../src/adapters/headless';
import { verdictIn } from '../../src/run/judge';
import { projectFiles } from '../support/calculator';
import { callMain } from '../support/call-main';
import { folderWith, HANG_MS, repoWith, type TestProject } from '../support/project';

describe('a run that cannot start', () => {
  /** No runner is started, so the command needs no process of its own. */
  const refuse = ({ dir, env }: TestProject, args: string[]) =>
    callMain({ argv: ['run', ...args], cwd: dir, env, timeoutMs: HANG_MS });
  const listed = (files = {}) => repoWith({ ...projectFiles(), ...files });
  const claude = ['--engine', 'claude'];
  const cases: [string, () => TestProject, string[], number, RegExp][] = [
    ['--allow with Codex', listed, ['--engine', 'codex', '--allow', 'npm *'], 2, /--allow is refused with Codex/],
    ['a cost limit with Codex', listed, ['--engine', 'codex', '--max-cost', '5'], 2, /Codex reports no cost/],
    ['a pattern that allows everything', listed, [...claude, '--allow', '*'], 2, /Invalid --allow pattern/],
    ['a pattern that breaks out', listed, [...claude, '--allow', 'ls),Bash(*'], 2, /Invalid --allow pattern/],
    ['a limit that is none', listed, [...claude, '--max-sessions', '0'], 2, /Use a number above 0/],
    ['no goal and no list', repoWith, claude, 2, /Give --goal or --spec/],
    ['a spec that is missing', repoWith, [...claude, '--spec', 'no.md'], 2, /no\.md: There is no such file/],
    ['a list that is not committed', () => repoWith().write(projectFiles()), claude, 2, /Commit it first/],
    [
      'a file to copy that git would commit',
      () => listed({ '.baton/config.json': '{"copyIgnored": ["key.txt"]}' }),
      claude,
      2,
      /does not ignore/,
    ],
    [
      'a file to copy from outside',
      () => listed({ '.baton/config.json': '{"copyIgnored": ["../key"]}' }),
      claude,
      2,
      /leads out/,
    ],
    ['no git', folderWith, [...claude, '--goal', 'A'], 1, /git init/],
  ];
  for (const [name, create, args, exit, cause] of cases) {
    it(`says why, and records nothing: ${name}`, () => {
      const project = create();
      const { status, stderr } = refuse(project, ['start', ...args]);
      assert.match(stderr, cause);
      assert.deepEqual([status, project.json('run', 'status').state], [exit, 'idle']);
    });
  }

  it('is not for an agent to start, resume, direct or merge', () => {
    const repo = listed();
    repo.env.CODEX_THREAD_ID = '1';
    const exits = [['start', ...claude], ['resume'], ['tell', 'A'], ['merge']].map((args) => refuse(repo, args).status);
    assert.deepEqual(exits, [3, 3, 3, 3]);
  });
});

describe('an agent’s error', () => {
  const errors = {
    refused: [
      'Invalid API key · Please run /login',
      'unexpected status 401 Unauthorized',
      'Credit balance is too low',
      'Quota exceeded. Check your plan and billing details.',
      'Your workspace is out of credits. Add credits to continue.',
      'You hit your spend cap set by the owner of your workspace.',
    ],
    busy: [
      'exceeded retry limit, last status: 429 Too Many Requests',
      'API Error: 529 Overloaded',
      'You’ve hit your usage limit',
      'Selected model is at capacity. Please try a different model.',
      '429 Quota exceeded for requests per minute',
      'stream disconnected before completion',
    ],
    other: ['Prompt is too long', 'There is no model of that name'],
  };
  for (const [kind, messages] of Object.entries(errors)) {
    it(`is known as ${kind}`, () =>
      assert.deepEqual(
        messages.map((message) => classifyError(undefined, message)),
        messages.map(() => kind),
      ));
  }

  it('goes by its status before its words', () =>
    assert.equal(classifyError(429, 'This API key has sent too much'), 'busy'));
});

describe('a reviewer’s verdict', () => {
  it('is the last that stands on a line of its own', () => {
    const messages = [
      'It crashes, so I cannot give VERDICT: PASS',
      'VERDICT: PASS\nNo, wait.\nVERDICT: FAIL',
      'Fine.\n**Verdict: pass**.',
    ];
    assert.deepEqual(messages.map(verdictIn), [undefined, 'FAIL', 'PASS']);
  });
});
