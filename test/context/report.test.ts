import assert from 'node:assert/strict';
import { readdirSync, statSync } from 'node:fs';
import path from 'node:path';
import { recordReport } from '../../src/adapters/reported/reports';
import { SessionFinder } from '../../src/context/session-finder';
import { folderWith, repoWith } from '../support/project';
import { scratchFolder } from '../support/scratch';
import { ClaudeTranscript } from '../support/transcripts';

function reportOf(flags: Record<string, string> = {}) {
  const all = { agent: 'aider', session: 'chat-1', tokens: '130000', window: '200000', ...flags };
  return ['context', 'report', ...Object.entries(all).map(([name, value]) => `--${name}=${value}`)];
}

describe('a harness that reports its own use @slow', () => {
  it('is listed once under its name, for its folder alone, and can be handed off', () => {
    const shop = repoWith({ 'src/a.js': '' });
    shop.ok(...reportOf({ tokens: '100000', model: 'glm-4.6' }));
    assert.equal(shop.json('-C', 'src', ...reportOf()).percent, 65);
    const [{ agent, id, model, tokens, window, windowSource, live }, ...others] = shop.json('context').sessions;
    assert.deepEqual(
      [agent, id, model, tokens, window, windowSource, live, others],
      ['aider', 'chat-1', 'glm-4.6', 130_000, 200_000, 'reported', true, []],
    );
    assert.match(shop.ok('context'), /^aider chat-1: 65%, 130k of 200k, time to hand off/);
    assert.deepEqual(folderWith().json('context').sessions, []);
    assert.equal(shop.git('status', '--porcelain'), '');
    assert.equal(shop.json('handoff', '--session', 'chat-1').session, 'chat-1');
    assert.match(shop.git('log', '-1', '--format=%b'), /An aider session handed off at 65%/);
  });

  it('is told what is wrong with its input, and nothing is stored', () => {
    const shop = folderWith();
    const home = (shop.env.BATON_HOME = scratchFolder());
    const bad = {
      agent: ['', '../up', '$(bug)', 'a\nb'],
      session: [' ', 'a\u001b[2J', 'x'.repeat(201)],
      tokens: ['', '-1', '1.5', '1e3', 'many', '200001'],
      window: ['0', '9'.repeat(30)],
      model: [''],
    };
    for (const [flag, values] of Object.entries(bad)) {
      for (const value of values) {
        const { status, stderr } = shop.baton(...reportOf({ [flag]: value }));
        assert.deepEqual([status, stderr.startsWith(`baton: --${flag} `)], [2, true], `--${flag} ${value}: ${stderr}`);
      }
    }
    assert.equal(shop.baton('context', 'report', '--agent', 'aider').status, 2);
    assert.deepEqual(readdirSync(home), []);
  });

  it('stays in the reports folder whatever its id', () => {
    const shop = folderWith();
    const home = (shop.env.BATON_HOME = scratchFolder());
    const { id, transcript } = shop.json(...reportOf({ session: '../../../out' }));
    assert.deepEqual([id, path.resolve(transcript, '..', '..')], ['../../../out', path.join(home, 'reports')]);
  });

  it('gives way to the transcript of the same session', () => {
    const shop = folderWith();
    const { id } = new ClaudeTranscript(shop.dir).reply(100_000).age(1);
    shop.ok(...reportOf({ agent: 'claude', session: id }));
    const { sessions } = shop.json('context');
    assert.deepEqual([sessions.length, sessions[0].agent], [1, 'claude-code']);
  });

  it('begins a new epoch when its tokens drop, but not when they waver', async () => {
    const root = scratchFolder();
    const finder = new SessionFinder(root);
    const epochs: string[] = [];
    for (const tokens of [610, 590, 650, 0, 620]) {
      await recordReport(root, { agent: 'aider', session: '1', tokens, window: 1000 });
      const [session = assert.fail()] = await finder.sessions();
      assert.equal(session.tokens, tokens);
      epochs.push(await finder.epochOf(session));
    }
    assert.deepEqual(
      epochs.map((epoch) => epochs.indexOf(epoch)),
      [0, 0, 0, 3, 3],
    );
  });

  it('takes bounded room, however many reports and sessions there are', async () => {
    const root = scratchFolder();
    const finder = new SessionFinder(root);
    const report = (session: string, tokens: number) =>
      recordReport(root, { agent: 'a', session, tokens, window: 5000 });
    let file = '';
    const epochs = new Set();
    for (let tokens = 1; tokens <= 500; tokens++) {
      file = await report('long', tokens);
      const [session = assert.fail()] = await finder.sessions();
      assert.equal(session.tokens, tokens);
      epochs.add(await finder.epochOf(session));
    }
    assert.equal(epochs.size, 1);
    assert.ok(statSync(file).size < 25_000);
    for (let count = 0; count < 60; count++) await report(`short-${count}`, 1);
    assert.equal(readdirSync(path.dirname(file)).length, 40);
  });
});
