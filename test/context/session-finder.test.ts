import assert from 'node:assert/strict';
import { cpSync, mkdirSync, renameSync, rmSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { mock } from 'node:test';
import fc from 'fast-check';
import { DAY_MS } from '../../src/base/duration';
import { turnsUntil } from '../../src/context/session';
import { SessionFinder } from '../../src/context/session-finder';
import { folderWith, repoWith } from '../support/project';
import { seeded } from '../support/random';
import { scratchFolder } from '../support/scratch';
import { ClaudeTranscript, CodexRollout } from '../support/transcripts';

const idsIn = async (root: string) => (await new SessionFinder(root).sessions()).map(({ id }) => id);

function following() {
  const { dir } = folderWith();
  const finder = new SessionFinder(dir);
  return {
    dir,
    finder,
    transcript: new ClaudeTranscript(dir),
    now: async () => (await finder.sessions())[0] ?? assert.fail('no session'),
  };
}

describe("finding a folder's sessions", () => {
  it('lists the copy of a session that was written last', async () => {
    const { dir } = folderWith();
    const live = new ClaudeTranscript(dir).reply(40_000);
    const copy = path.join(`${path.dirname(live.file)}-z`, path.basename(live.file));
    cpSync(live.file, copy);
    utimesSync(copy, 1000, 1000);
    live.reply(300_000);
    assert.deepEqual(
      (await new SessionFinder(dir).sessions()).map(({ tokens }) => tokens),
      [300_000],
    );
  });

  it('lists both agents, most recently active first, from subfolders and through links', async () => {
    const project = folderWith({ 'src/a.js': '' });
    const link = path.join(scratchFolder(), 'link');
    symlinkSync(project.dir, link);
    const sessions = [
      new ClaudeTranscript(project.path('src')).reply(1000).age(1),
      new CodexRollout(link).reply(1000).age(2),
      new ClaudeTranscript(project.dir).reply(1000).age(3),
      new CodexRollout(project.dir, process.env, new Date('2025-01-02')).reply(1000).age(40),
    ];
    const found = project.json('-C', link, 'context').sessions;
    assert.deepEqual(
      found.map(({ id, live }) => [id, live]),
      sessions.map(({ id }, index) => [id, index < 3]),
    );
    assert.equal((await idsIn(project.path('src'))).length, 1);
  });

  it("leaves out a neighbour whose folder name collides, and a sibling's with the same beginning", async () => {
    const parent = scratchFolder();
    const own = new ClaudeTranscript(path.join(parent, '商店')).reply(1000);
    new ClaudeTranscript(path.join(parent, '博客')).reply(1000);
    new ClaudeTranscript(path.join(parent, '商店-old')).reply(1000);
    assert.deepEqual(await idsIn(own.cwd), [own.id]);
  });

  it('finds a project whose path is cut to 200 characters', async () => {
    const dir = path.join(scratchFolder(), 'a'.repeat(120), 'b'.repeat(70));
    const { file, id } = new ClaudeTranscript('/placeholder').record({ type: 'user', cwd: dir });
    const folder = path.join(
      path.dirname(path.dirname(file)),
      `${dir.replace(/[^a-zA-Z0-9]/g, '-').slice(0, 200)}-1x2y3z`,
    );
    mkdirSync(folder);
    renameSync(file, path.join(folder, path.basename(file)));
    assert.deepEqual(await idsIn(dir), [id]);
  });

  it('gives a session to the worktree that it works in, also after it has moved there', async () => {
    const project = repoWith();
    const [inner, entered] = [project.path('trees/a'), project.path('.claude/worktrees/b')];
    for (const tree of [inner, entered]) project.git('worktree', 'add', '-q', tree);
    const started = new CodexRollout(inner).reply(1000);
    const mover = new ClaudeTranscript(project.dir).reply(1000).record({ type: 'relocated', relocatedCwd: entered });
    renameSync(mover.file, new ClaudeTranscript(entered, process.env, mover.id).file);
    assert.deepEqual(
      [await idsIn(project.dir), await idsIn(inner), await idsIn(entered)],
      [[], [started.id], [mover.id]],
    );
  });
});

describe('following a transcript', () => {
  it('has no percentage before the first reply, and notices new and deleted files', async () => {
    const { dir, finder, transcript, now } = following();
    assert.deepEqual(await finder.sessions(), []);
    transcript.prompt('Hello there');
    assert.deepEqual([(await now()).percent, (await now()).title], [null, 'Hello there']);
    const { id } = new CodexRollout(dir).reply(1000);
    rmSync(transcript.file);
    assert.deepEqual(
      (await finder.sessions()).map((session) => session.id),
      [id],
    );
  });

  it('gives the same reading wherever a write is cut', async () => {
    const line = Buffer.from(
      `${JSON.stringify({ type: 'assistant', message: { model: 'claude-opus-5-6', content: '完成', usage: { input_tokens: 7000 } } })}\n`,
    );
    await fc.assert(
      fc.asyncProperty(fc.nat(line.length - 2), async (cut) => {
        const { transcript, now } = following();
        writeFileSync(transcript.reply(5000).file, line.subarray(0, cut), { flag: 'a' });
        assert.equal((await now()).tokens, 5000);
        writeFileSync(transcript.file, line.subarray(cut), { flag: 'a' });
        assert.equal((await now()).tokens, 7000);
      }),
      seeded(10, 25),
    );
  });

  it('looks past a tool result that is larger than the tail, and starts again if the file is replaced', async () => {
    const { transcript, now } = following();
    transcript
      .reply(90_000)
      .prompt([{ type: 'tool_result', content: 'x'.repeat(3_000_000) }])
      .raw('not json\n');
    assert.equal((await now()).tokens, 90_000);
    writeFileSync(transcript.file, '');
    transcript.reply(4000);
    assert.equal((await now()).tokens, 4000);
  });

  it('names the same stretch for a compaction however far back it lies', async () => {
    const { dir, finder, transcript, now } = following();
    transcript.reply(300_000);
    const before = await finder.epochOf(await now());
    transcript.compact();
    const after = await finder.epochOf(await now());
    for (let index = 0; index < 60; index++) {
      transcript.prompt(`"compact_boundary" ${'x'.repeat(100_000)}`).reply(250_000);
    }
    const later = new SessionFinder(dir);
    assert.notEqual(after, before);
    assert.equal(await later.epochOf((await later.sessions())[0] ?? assert.fail()), after);
  });

  it('notices within a minute that an old session was resumed, and after a long sleep what began meanwhile', async () => {
    const { dir } = folderWith();
    const daysAgo = (days: number) =>
      new CodexRollout(dir, process.env, new Date(Date.now() - days * DAY_MS)).reply(20_000);
    const [old, newer] = [daysAgo(9), daysAgo(8)];
    old.age(9000);
    newer.age(8000);
    const finder = new SessionFinder(dir, 1);
    const shownAfter = async (ms: number) => {
      mock.timers.enable({ apis: ['Date'], now: Date.now() + ms });
      return (await finder.sessions().finally(() => mock.timers.reset()))[0]?.id;
    };
    assert.equal(await shownAfter(0), newer.id);
    old.reply(30_000).age(5);
    assert.equal(await shownAfter(61_000), old.id);
    const missed = daysAgo(0);
    assert.equal(await shownAfter(3 * DAY_MS), missed.id);
  });

  it('keeps a title and the window that /context showed, hundreds of replies later', async () => {
    const { transcript, now } = following();
    const contextUsage = { model: 'claude-opus-5-6', total_tokens: 20_000, raw_max_tokens: 150_000 };
    const records = [
      { type: 'custom-title', customTitle: 'Mine' },
      { type: 'system', subtype: 'local_command', contextUsage },
    ];
    transcript.prompt('Go').raw(records.map((record) => `${JSON.stringify(record)}\n`).join(''));
    for (let index = 1; index <= 300; index++) transcript.reply(90_000 + index * 100, 'x'.repeat(4000));
    transcript.raw(`${JSON.stringify({ type: 'ai-title', aiTitle: 'Generated' })}\n`);
    const { title, window, percent } = await now();
    assert.deepEqual([title, window, percent], ['Mine', 150_000, 80]);
  });

  it('knows when the agent is in mid-turn', async () => {
    const { transcript, now } = following();
    const states = [];
    for (const step of [
      () => transcript.prompt('Go'),
      () => transcript.tool(1000, 'Read', {}),
      () => transcript.prompt('[Request interrupted by user]'),
      () => transcript.prompt('Go').reply(2000),
    ]) {
      step();
      states.push((await now()).busy);
    }
    assert.deepEqual(states, [true, true, false, false]);
  });

  it('estimates the turns left from the recent pace, counting a reply once', async () => {
    const { transcript, now } = following();
    transcript.reply(180_000);
    assert.equal(turnsUntil(await now(), 60), null);
    transcript.reply(190_000).reply(190_000).reply(200_000);
    assert.equal(turnsUntil(await now(), 60), 4);
  });
});
