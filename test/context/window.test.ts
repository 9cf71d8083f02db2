import assert from 'node:assert/strict';
import { folderWith } from '../support/project';
import { scratchEnvironment, writeFiles } from '../support/scratch';
import { ClaudeTranscript, CodexRollout } from '../support/transcripts';

function meter({ model = 'claude-opus-5-6', tokens = 50_000, env = {}, settings = {}, config = {}, reported = 0 }) {
  const project = folderWith({
    '.claude/settings.local.json': JSON.stringify(settings),
    '.baton/config.json': JSON.stringify(config),
  });
  project.env = { ...scratchEnvironment(), ...env };
  const session = new ClaudeTranscript(project.dir, project.env).reply(tokens, 'Done.', model);
  if (reported) {
    session.record({
      type: 'system',
      subtype: 'local_command',
      contextUsage: { model, total_tokens: tokens, raw_max_tokens: reported },
    });
  }
  const [{ window, windowSource }] = project.json('context').sessions;
  return [window, windowSource];
}

describe('the window', () => {
  // Each size but those of the last four rows is what `/context` showed in Claude Code 2.1.358.
  const cases: [string, Parameters<typeof meter>[0], number | null, string | null][] = [
    ['is the auto-compact window on the default model', {}, 400_000, 'model'],
    ['stays so when that model is asked for with [1m]', { model: 'claude-opus-5-6[1m]' }, 400_000, 'model'],
    ['is 200k on a dated older model', { model: 'claude-sonnet-4-20250514' }, 200_000, 'model'],
    ['is an assumption on an unknown model', { model: 'claude-opus-6' }, 1_000_000, 'assumed'],
    ['follows autoCompactWindow', { settings: { autoCompactWindow: 250_000 } }, 250_000, 'setting'],
    ['ignores an autoCompactWindow that is too small', { settings: { autoCompactWindow: 50_000 } }, 400_000, 'model'],
    [
      'prefers the variable to the setting',
      { settings: { autoCompactWindow: 250_000 }, env: { CLAUDE_CODE_AUTO_COMPACT_WINDOW: '500k' } },
      500_000,
      'setting',
    ],
    ['raises a variable that is too small', { env: { CLAUDE_CODE_AUTO_COMPACT_WINDOW: '50000' } }, 100_000, 'setting'],
    [
      "never exceeds the model's",
      { model: 'claude-sonnet-4-6', env: { CLAUDE_CODE_AUTO_COMPACT_WINDOW: '300000' } },
      200_000,
      'model',
    ],
    [
      "prefers the settings' env to the shell's",
      {
        settings: { env: { CLAUDE_CODE_AUTO_COMPACT_WINDOW: '350000' } },
        env: { CLAUDE_CODE_AUTO_COMPACT_WINDOW: '300000' },
      },
      350_000,
      'setting',
    ],
    [
      "is the model's without auto-compaction",
      { env: { DISABLE_AUTO_COMPACT: '1' }, settings: { autoCompactWindow: 250_000 } },
      1_000_000,
      'setting',
    ],
    [
      "is the model's when the setting turns auto-compaction off",
      { settings: { autoCompactEnabled: false } },
      1_000_000,
      'setting',
    ],
    [
      'takes a stated size for an unknown model',
      { model: 'glm-4.6', env: { CLAUDE_CODE_MAX_CONTEXT_TOKENS: '128000' } },
      128_000,
      'setting',
    ],
    ['ignores that size for a known model', { env: { CLAUDE_CODE_MAX_CONTEXT_TOKENS: '128000' } }, 400_000, 'model'],
    ['is 400k on Mythos 5', { model: 'claude-mythos-5-2' }, 400_000, 'model'],
    ['is what /context reported', { reported: 200_000 }, 200_000, 'reported'],
    [
      'is not the 1M that /context shows just after a resume',
      { tokens: 240_000, reported: 1_000_000 },
      400_000,
      'model',
    ],
    [
      "is the user's override, by model",
      { reported: 200_000, config: { contextWindow: { 'claude-opus-5-6': 300_000 } } },
      300_000,
      'setting',
    ],
    [
      'is never smaller than the tokens seen',
      { model: 'claude-sonnet-4-6', tokens: 300_000, config: { contextWindow: 100_000 } },
      1_000_000,
      'assumed',
    ],
    ['is unknown when nothing known would hold the tokens', { tokens: 1_200_000 }, null, null],
  ];
  for (const [name, setup, ...expected] of cases) it(name, () => assert.deepEqual(meter(setup), expected));

  it("follows the user's own settings file", () => {
    const project = folderWith();
    project.env = scratchEnvironment();
    writeFiles(project.env.CLAUDE_CONFIG_DIR ?? '', {
      'settings.json': '{"env": {"CLAUDE_CODE_DISABLE_1M_CONTEXT": "1"}}',
    });
    new ClaudeTranscript(project.dir, project.env).reply(120_000);
    assert.equal(project.json('context').sessions[0].percent, 60);
  });

  it('gives no percentage for a Codex session that holds more than its window', () => {
    const project = folderWith();
    new CodexRollout(project.dir).reply(300_000);
    const [{ tokens, window, percent }] = project.json('context').sessions;
    assert.deepEqual({ tokens, window, percent }, { tokens: 300_000, window: null, percent: null });
  });
});
