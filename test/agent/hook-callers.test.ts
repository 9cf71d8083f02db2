import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { copyFileSync, cpSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { hook, hookInput, rawHook } from '../support/hooks';
import { CLI, HANG_MS, repoWith, type TestProject } from '../support/project';
import { ClaudeTranscript, CodexRollout } from '../support/transcripts';

const fired = (repo: TestProject) => repo.json('doctor').agents.flatMap(({ agent, fired }) => (fired ? [agent] : []));

function connected() {
  const repo = repoWith({ 'PROGRESS.md': '## Next\n- Page the orders\n' });
  for (const agent of ['claude', 'codex']) repo.ok('connect', agent);
  return repo;
}

describe('the caller of a hook @slow', () => {
  it('is known from the hooks of release 0.1.0, which do not name it', () => {
    const repo = connected();
    hook(repo, new CodexRollout(repo.dir), 'SessionStart');
    assert.deepEqual(fired(repo), ['codex']);
    hook(repo, new ClaudeTranscript(repo.dir), 'SessionStart');
    assert.deepEqual(fired(repo), ['claude-code', 'codex']);
  });

  it('is known from its transcript, wherever that is', () => {
    const repo = connected();
    const { id, file } = new ClaudeTranscript(repo.dir).prompt('Go').reply(250_000);
    copyFileSync(file, repo.path('../copy.jsonl'));
    assert.match(hook(repo, { id, file: repo.path('../copy.jsonl') }), /good point to hand this session off/);
    assert.deepEqual(fired(repo), ['claude-code']);
  });

  it('is not taken for another if Baton does not know it, and is never held', () => {
    const repo = connected();
    const { id, file: alike } = new ClaudeTranscript(repo.dir).prompt('Go').reply(250_000);
    const strangers = [
      { file: repo.path('../.other/sessions/shop/s1.jsonl'), extra: { timestamp: new Date() } },
      { file: repo.path('../.other/projects/shop/s1.jsonl'), extra: {} },
      { file: repo.path('../s1.jsonl'), extra: { transcript_path: undefined } },
      { file: repo.path('../s1.jsonl'), extra: { transcript_path: null, model: 'x' } },
    ];
    for (const { file, extra } of strangers) {
      cpSync(alike, file);
      assert.match(hook(repo, { id, file }, 'SessionStart', extra), /Page the orders/);
      assert.equal(hook(repo, { id, file }, 'Stop', extra), '');
    }
    assert.equal(rawHook(repo, '\ufeff{"hook_event_name":"sessionStart","cursor_version":"2.0"}'), '');
    assert.deepEqual(fired(repo), []);
  });

  it('is answered while it keeps the input open, even if that comes in parts', async () => {
    const repo = repoWith({ 'PROGRESS.md': '## Next\n- Page the orders\n' });
    const input = hookInput(repo, new ClaudeTranscript(repo.dir), 'SessionStart', { first: { a: '}' }, last: '' });
    const child = spawn(process.execPath, [CLI, 'hook'], { cwd: repo.dir, env: repo.env, timeout: HANG_MS });
    const cut = input.indexOf(',"last"');
    child.stdin.write(input.slice(0, cut), () => child.stdin.write(`${input.slice(cut)}\r\n`));
    assert.match(await text(child.stdout), /Page the orders/);
  });
});
