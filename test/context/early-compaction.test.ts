import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { hook } from '../support/hooks';
import { folderWith, repoWith, type TestProject } from '../support/project';
import { ClaudeTranscript, CodexRollout, GeminiChat } from '../support/transcripts';

const USUAL = [400_000, 'model'];
const LEARNED = [118_000, 'observed'];
const LONG_OUTPUT = 'x'.repeat(700_000);

function windowOf(project: TestProject, { file }: { file: string }) {
  const [{ window, windowSource }] = project.json('context', '--transcript', file).sessions;
  return [window, windowSource];
}

const compactedEarly = ({ dir }: TestProject, minutesAgo = 5) =>
  new ClaudeTranscript(dir).at(minutesAgo).reply(117_000).autoCompact(118_000).reply(20_000);

describe('a compaction that comes earlier than expected', () => {
  it('becomes the window of that session and of the next one there, and Baton says so', () => {
    const project = folderWith();
    const older = new ClaudeTranscript(project.dir).reply(30_000).age(60);
    const first = compactedEarly(project);
    assert.deepEqual(windowOf(project, first), LEARNED);
    assert.match(project.ok('context'), /where this session compacted, earlier than Baton expected/);

    const next = new ClaudeTranscript(project.dir).reply(59_000);
    const [{ percent, windowDetail }] = project.json('context', '--transcript', next.file).sessions;
    assert.equal(percent, 50);
    assert.match(windowDetail, /^where a session here compacted on \d{4}-/);
    const otherModel = new ClaudeTranscript(project.dir).reply(30_000, 'Done.', 'claude-sonnet-5-6');
    const elsewhere = new ClaudeTranscript(folderWith().dir).reply(30_000);
    for (const session of [older, otherModel, elsewhere]) assert.deepEqual(windowOf(project, session), USUAL);
  });

  it('is forgotten by other sessions after a week', () => {
    const project = folderWith();
    assert.deepEqual(windowOf(project, compactedEarly(project, 8 * 24 * 60)), LEARNED);
    assert.deepEqual(windowOf(project, new ClaudeTranscript(project.dir).reply(30_000)), USUAL);
  });

  it('is not one that the user asked for, that came where expected, or that followed a “too long” error', () => {
    const project = folderWith();
    const session = () => new ClaudeTranscript(project.dir);
    assert.deepEqual(windowOf(project, session().reply(90_000).compact(3000, { preTokens: 90_000 })), USUAL);
    assert.deepEqual(windowOf(project, session().reply(360_000).autoCompact(367_500).reply(9000)), USUAL);
    const small = (tokens: number) => [tokens, 'Done.', 'claude-sonnet-4-5'] as const;
    const full = session()
      .reply(...small(190_000))
      .apiError('invalid_request', 'Prompt is too long');
    assert.deepEqual(windowOf(project, full.autoCompact(190_045).reply(...small(9000))), [200_000, 'model']);
  });

  it('is not one that a setting explained, which has been removed since', () => {
    const project = folderWith().wrote(60, { '.claude/settings.json': '{"autoCompactWindow": 150000}' });
    const session = compactedEarly(project);
    assert.deepEqual(windowOf(project, session), [150_000, 'setting']);
    assert.deepEqual(windowOf(project.write({ '.claude/settings.json': '{}' }), session), USUAL);
  });

  it('is not one that a setting of Gemini CLI explained, although the session has gone on since', () => {
    const project = folderWith();
    const chat = new GeminiChat(project.dir).at(20).prompt('Go').reply(106_000).compress().reply(20_000);
    project.wrote(10, { '.gemini/settings.json': '{}' });
    assert.deepEqual(windowOf(project, chat.at(0).reply(70_000)), [524_288, 'model']);
  });

  it('is not learned from Codex before the next record has shown its cause', () => {
    const project = folderWith();
    const rollout = new CodexRollout(project.dir).reply(39_000).autoCompact(40_000, { model: 'other' });
    const whole = readFileSync(rollout.file, 'utf8');
    writeFileSync(rollout.file, whole.replace(/.*\n$/, ''));
    assert.deepEqual(windowOf(project, rollout), [258_400, 'reported']);
    assert.deepEqual(windowOf(project, new CodexRollout(project.dir).reply(30_000)), [258_400, 'reported']);
  });

  it('is remembered through an unrelated change of the settings', () => {
    const project = folderWith();
    const session = compactedEarly(project);
    assert.deepEqual(windowOf(project, session), LEARNED);
    assert.deepEqual(windowOf(project.write({ '.claude/settings.local.json': '{}' }), session), LEARNED);
  });

  it('is unlearned for good once a session stays above that point', () => {
    const project = folderWith();
    const first = compactedEarly(project);
    assert.deepEqual(windowOf(project, first), LEARNED);
    const next = new ClaudeTranscript(project.dir).reply(120_000).reply(125_000);
    assert.deepEqual(windowOf(project, next), LEARNED);
    assert.deepEqual(windowOf(project, next.reply(130_000)), USUAL);
    assert.deepEqual(windowOf(project, first), LEARNED);
    assert.deepEqual(windowOf(project, new ClaudeTranscript(project.dir).reply(30_000)), USUAL);
  });

  it('stays unlearned in its own session after a manual compaction', () => {
    const project = folderWith();
    const session = compactedEarly(project);
    assert.deepEqual(windowOf(project, session), LEARNED);
    assert.deepEqual(windowOf(project, session.reply(120_000).reply(125_000).reply(130_000)), USUAL);
    assert.deepEqual(windowOf(project, session.compact().reply(20_000)), USUAL);
  });

  it('is unlearned when a later one comes where expected', () => {
    const project = folderWith();
    assert.deepEqual(windowOf(project, compactedEarly(project)), LEARNED);
    assert.deepEqual(windowOf(project, new ClaudeTranscript(project.dir).reply(360_000).autoCompact(367_500)), USUAL);
    assert.deepEqual(windowOf(project, new ClaudeTranscript(project.dir).reply(30_000)), USUAL);
  });

  it('is found far back in a long transcript, and remembered once it is out of reach', () => {
    const project = folderWith();
    const session = compactedEarly(project).bash('cat log', LONG_OUTPUT).reply(30_000);
    assert.deepEqual(windowOf(project, session), LEARNED);
    assert.deepEqual(windowOf(project, session.bash('cat log', LONG_OUTPUT.repeat(3)).reply(40_000)), LEARNED);
  });

  it('does not apply to a model that the session changed to, however far back it is', () => {
    const project = folderWith();
    const session = new ClaudeTranscript(project.dir).reply(160_000, 'Done.', 'claude-sonnet-4-6').autoCompact(167_500);
    assert.deepEqual(windowOf(project, session.reply(20_000)), USUAL);
    assert.deepEqual(windowOf(project, session.bash('cat log', LONG_OUTPUT).reply(30_000)), USUAL);
  });

  it('moves the hook’s notice, although the transcript shows it only after the compaction’s hooks', () => {
    const repo = repoWith();
    const session = new ClaudeTranscript(repo.dir).reply(117_000);
    hook(repo, session, 'SessionStart', { source: 'compact' });
    assert.equal(hook(repo, session.autoCompact(118_000).reply(70_000)), '');
    assert.match(hook(repo, session.reply(71_000)), /good point to hand this session off/);
  });

  it('is the window of the report’s timeline, before it and after it', () => {
    const repo = repoWith();
    compactedEarly(repo);
    const [{ context }] = repo.json('report').sessions;
    assert.deepEqual(
      context.map(({ percent, windowSource }) => `${percent} ${windowSource}`),
      ['99 observed', '17 observed'],
    );
  });

  it('is learned from Codex too, also far back, unless it came with another version of the model', () => {
    for (const output of ['', LONG_OUTPUT]) {
      const windowAfter = (settings: object) => {
        const project = folderWith();
        const rollout = new CodexRollout(project.dir).reply(117_000).autoCompact(118_000, settings).prompt(output);
        return windowOf(project, rollout.record('turn_context', { model: 'gpt-6.3-astra' }).reply(20_000));
      };
      assert.deepEqual([windowAfter({}), windowAfter({ comp_hash: '3001' })], [LEARNED, [258_400, 'reported']]);
    }
  });
});

describe('a threshold that the agent would compact before', () => {
  it('is lowered, for the meter and for the hook', () => {
    const repo = repoWith({
      '.baton/config.json': '{"handoffAt": 80, "urgentAt": 90}',
      '.claude/settings.json': '{"autoCompactWindow": 150000}',
    });
    const session = new ClaudeTranscript(repo.dir).reply(105_000);
    assert.equal(hook(repo, session), '');
    assert.match(hook(repo, session.reply(107_000)), /good point to hand this session off/);
    assert.match(repo.ok('context'), /71%, 107k of 150k, time to hand off/);
  });
});
