import assert from 'node:assert/strict';
import { requestHandoff } from '../../src/agent/hook/notices';
import { readSession } from '../../src/context/session-finder';
import { openProject } from '../../src/git/project';
import { hook, hookInput, rawHook } from '../support/hooks';
import { repoWith, TestProject } from '../support/project';
import { StandInClaude } from '../support/stand-in';
import { CodexRollout } from '../support/transcripts';

const PAST = 250_000;
const REQUEST = 'Add refunds.\nNever change the response shape.';
const RELAYS = /Baton then goes on in a fresh context/;

function connectedRepo(config: object, flag: string) {
  const notes = '## Next\n\n- Rewrite the admin page\n';
  const repo = repoWith({ 'PROGRESS.md': notes, '.baton/config.json': JSON.stringify(config) });
  repo.ok('connect', 'claude', flag, '--yes');
  return repo.commit('Connect');
}

/** A session that has been given the request. */
class Claude extends StandInClaude {
  private edits = 0;

  constructor(config = {}, flag = '--relay') {
    super(connectedRepo(config, flag));
    this.hook('SessionStart', { source: 'startup' });
    this.session.prompt(REQUEST);
  }

  /** Returns what the hook says at the threshold. */
  work(changesCode = true) {
    const file = `part${++this.edits}.js`;
    if (changesCode) this.repo.write({ [file]: `${this.edits}\n` });
    if (changesCode) this.session.edit(PAST, file);
    else this.session.tool(PAST, 'Read', {});
    return this.hook();
  }

  handOff(flags = ['--next', `Write part ${this.edits + 1}`]) {
    return this.inShell('handoff', ...flags);
  }

  endTurn(words = 'Handed off.') {
    this.session.reply(PAST + 500, words);
    return this.relayIfDue();
  }

  relay(changesCode = true) {
    this.work(changesCode);
    this.handOff();
    return this.endTurn();
  }
}

describe('a relay @slow', () => {
  it('carries the user’s words along, whole, masked and once, through sessions that add to them', () => {
    const claude = new Claude();
    assert.match(claude.work(), /goes on in a fresh context, provided that/);
    assert.match(claude.handOff(), RELAYS);
    const second = claude.endTurn();
    assert.match(second, /^# Brief: [^]*Write part 2[^]*session 2 of a relay/);
    assert.equal(second.split('Never change the response shape.').length, 2);

    const long = Array.from({ length: 800 }, (_, index) => `规则${index}`).join('\n');
    claude.session
      .prompt('continue')
      .prompt(long)
      .prompt(`Use the key sk-ant-api03-${'a1B2'.repeat(12)}`);
    claude.relay();
    const fourth = claude.relay();
    const quoted = [REQUEST, long].map((text) => text.replace(/^/gm, '> ')).join('\n\n');
    assert.ok(fourth.includes(`${quoted}\n\n> Use the key `));
    assert.match(fourth, /session 4 of a relay/);
    assert.doesNotMatch(fourth, /a1B2a1B2/);
    assert.doesNotMatch(claude.repo.mirrored() + claude.repo.read('.git/baton/journal.jsonl'), /response shape/);
  });

  it('leaves those words in the brief after a later compaction, and after the last session of the line', () => {
    const claude = new Claude();
    claude.relay();
    claude.session.prompt('Round half up').edit(30_000, 'a.js').autoCompact(390_000);
    const words = /(?=[^]*Add refunds\. Never change the response shape)(?=[^]*Round half up)/;
    assert.match(claude.hook('SessionStart', { source: 'compact' }), words);
    claude.work();
    claude.handOff(['--done', 'Refunds']);
    assert.match(claude.repo.ok('brief'), words);
  });

  it('carries what the user gave without typing it, and a short answer with its question', () => {
    const claude = new Claude();
    const { session } = claude;
    const meta = (text: string) =>
      session.record({ type: 'user', isMeta: true, message: { content: [{ type: 'text', text }] } });
    meta('[Image: a screenshot]').prompt('<command-message>ship</command-message><command-name>/ship</command-name>');
    meta('Never push.').reply(1000, 'Shall I drop the legacy table too?').prompt('No');
    session.record({ type: 'assistant', message: { content: [{ type: 'tool_use', id: 'p', name: 'ExitPlanMode' }] } });
    const message = { content: [{ type: 'tool_result', tool_use_id: 'p' }] };
    session.record({ type: 'user', message, toolUseResult: { plan: 'Use the ledger.' } });
    assert.match(claude.hook('SessionStart', { source: 'compact' }), /No \(asked: Shall I drop/);
    assert.deepEqual(claude.relay().split('response shape.\n\n')[1]?.split('\n\n'), [
      '> /ship',
      '> (That command stands for this.)\n> Never push.',
      '> No (asked: Shall I drop the legacy table too?)',
      '> (The user approved this plan.)\n> Use the ledger.',
    ]);
  });

  it('asks for a new handoff after a background result or a `!` command', () => {
    const claude = new Claude();
    claude.work();
    claude.handOff();
    assert.match(
      claude.hook('UserPromptSubmit', { prompt: '<task-notification>' }),
      /a background result has reached you/,
    );
    assert.match(claude.handOff(), RELAYS);
    claude.session.prompt('<bash-input>git stash</bash-input>').reply(PAST + 600);
    assert.match(claude.hook('Stop'), /has reached you since your handoff/);
    claude.handOff();
    assert.match(claude.endTurn('Use `a ? b : c`.'), /ran this command themselves\.\)\n> git stash$/);
  });

  it('cuts pasted output before it cuts a request', () => {
    const claude = new Claude();
    claude.session.prompt(`See this log:\n${'x'.repeat(200_000)}\nand fix the last error`).prompt('Keep it small');
    const fresh = claude.relay();
    assert.match(fresh, /response shape\.[^]*See this log[^]*\[…\][^]*fix the last error[^]*Keep it small/);
    assert.ok(fresh.length < 30_000);
  });

  it('stays on its task, whatever another session has chosen since', () => {
    const claude = new Claude();
    claude.inShell('task', 'start', 'refunds', '--goal', 'Refund an order');
    claude.work();
    claude.handOff();
    claude.repo.ok('task', 'start', 'search', '--goal', 'Search the orders');
    assert.match(claude.endTurn(), /^# Brief: shop, task refunds/);
  });

  it('is started once, however many ask', () => {
    const claude = new Claude();
    claude.work();
    claude.handOff();
    assert.deepEqual(
      ['peek', 'take', 'take'].map((step) => 'prompt' in claude.mod(step)),
      [true, true, false],
    );
  });

  describe('does not happen', () => {
    const REASONS: [string, string[], RegExp][] = [
      ['when the agent says that it has finished', ['--next', 'Later: refund by mail', '--no-relay'], /has finished/],
      ['for the steps that the notes had before', ['--done', 'Refunds'], /names no next step/],
    ];
    for (const [when, flags, why] of REASONS) {
      it(when, () => {
        const claude = new Claude();
        claude.work();
        assert.match(claude.handOff(flags), why);
        assert.equal(claude.endTurn(), '');
        const stop = () => rawHook(claude.repo, hookInput(claude.repo, claude.session, 'Stop'));
        assert.match(JSON.parse(stop()).systemMessage, why);
        assert.equal(stop(), '');
      });
    }

    it('when the agent had ended its turn by itself', () => {
      const claude = new Claude();
      claude.work();
      claude.session.reply(PAST, 'Refunds are done.');
      assert.match(claude.hook('Stop'), /before you stop[^]*asking the user to run \/clear/);
      assert.match(claude.handOff(), /No relay\. The agent had ended its turn/);
      assert.equal(claude.endTurn(), '');
    });

    for (const question of ['Shall I round up?\n\n1. Yes\n2. No', 'Stripe or Adyen? Tell me.', '**要四舍五入吗？**']) {
      it(`when the agent’s last words ask something: ${JSON.stringify(question)}`, () => {
        const claude = new Claude();
        claude.work();
        claude.handOff();
        assert.equal(claude.endTurn(question), 'No relay. The agent has asked you something.');
      });
    }

    it('when the agent has left a question', () => {
      const claude = new Claude();
      claude.work();
      claude.inShell('ask', 'Which card gets the refund');
      assert.match(claude.handOff(), /No relay\. The agent has asked you something/);
    });

    it('after an interruption, until the agent has worked on and handed off again', () => {
      const claude = new Claude();
      claude.work();
      claude.handOff();
      assert.deepEqual(claude.mod('cancel'), { message: 'No relay. The session was interrupted.' });
      claude.session.prompt('What did you change?');
      assert.equal(claude.endTurn('Only part 1.'), '');
      claude.session.prompt('Write the handoff again. I will go on tomorrow.');
      assert.match(claude.handOff(), /ask the user to run \/clear/);
      claude.session.prompt('Do part 2').edit(PAST + 20_000, 'part2.js');
      assert.match(claude.hook(), /good point to hand/);
      assert.match(claude.handOff(), RELAYS);
    });

    it('in a session that the user has quit and resumed', () => {
      const claude = new Claude();
      claude.work();
      claude.handOff();
      claude.hook('SessionEnd');
      claude.hook('SessionStart', { source: 'resume' });
      assert.equal(claude.endTurn(), '');
    });

    it('when the handoff has failed', () => {
      const claude = new Claude();
      claude.repo.hook('pre-commit', 'exit 1');
      claude.work();
      assert.match(claude.handOff(), /Then hand off again/);
      assert.equal(claude.endTurn(), '');
    });

    it('for a subagent', () => {
      const claude = new Claude();
      claude.session.edit(PAST, 'a.js');
      assert.equal(claude.hook('PostToolUse', { agent_id: 'a1' }), '');
      assert.doesNotMatch(claude.handOff(), RELAYS);
      assert.equal(claude.endTurn(), '');
    });

    it('after a handoff that the user asked for or made', async () => {
      const claude = new Claude();
      claude.work();
      claude.repo.ok('handoff', '--next', 'Write part 2');
      assert.equal(claude.endTurn(), '');
      await requestHandoff(
        await openProject(claude.repo.dir),
        (await readSession(claude.session.file)) ?? assert.fail(),
      );
      assert.match(claude.hook(), /the user asks you to hand[^]*asking the user to run \/clear/);
      assert.match(claude.handOff(), /ask the user to run \/clear/);
      assert.equal(claude.endTurn(), '');
    });

    const PLACES: [string, NodeJS.ProcessEnv, RegExp][] = [
      [
        'in a one-shot run, even one that an interactive session started',
        { CLAUDE_CODE_ENTRYPOINT: 'sdk-cli' },
        /one-shot/,
      ],
      ['with mods turned off', { BATON_MOD: '' }, /mod is not running/],
      ['in Claude’s panel', { BATON_MOD: '', CLAUDE_CODE_ENTRYPOINT: 'claude-vscode' }, /only in a terminal/],
    ];
    for (const [where, env, why] of PLACES) {
      it(where, () => {
        const claude = new Claude();
        Object.assign(claude.repo.env, env);
        assert.match(claude.work(), /asking the user to run \/clear/);
        assert.match(claude.handOff(), why);
        assert.equal(claude.endTurn(), '');
      });
    }

    it('unless the user has turned it on, nor once they have turned it off', () => {
      const off = new Claude({}, '--no-relay');
      assert.equal(off.relay(), '');
      const claude = new Claude();
      claude.work();
      claude.handOff();
      claude.repo.ok('connect', 'claude', '--no-relay', '--yes');
      assert.equal(claude.endTurn(), 'No relay. It was turned off.');
    });
  });

  describe('stops, and says why,', () => {
    it('after the set number with no word from the user', () => {
      const claude = new Claude({ relayLimit: 2 });
      claude.relay();
      claude.session.prompt('ok');
      assert.match(claude.relay(), /session 3 of/);
      assert.match(claude.relay(), /session 4 of/);
      claude.work();
      assert.match(claude.handOff(), /No relay\. It has reached the limit of 2 relays with no word from you/);
      assert.equal(claude.endTurn(), '');
    });

    it('after two in a row that changed no code', () => {
      const claude = new Claude();
      for (const changesCode of [false, false, true, false]) assert.match(claude.relay(changesCode), /of a relay/);
      claude.work(false);
      assert.match(claude.handOff(), /No relay\. The last 2 relays changed no code/);
    });
  });

  it('waits for a message that was queued before the handoff, and goes on only with a new handoff', () => {
    const claude = new Claude();
    claude.work();
    claude.session.record({ type: 'queue-operation', operation: 'enqueue', content: 'Round half up' });
    claude.handOff();
    assert.equal(claude.endTurn(), '');
    claude.session.prompt('Round half up').reply(PAST + 600, 'I will.');
    assert.match(claude.hook('Stop'), /has reached you since your handoff/);
    assert.equal(claude.mod('take').prompt, undefined);
    assert.match(claude.handOff(), RELAYS);
    assert.match(claude.endTurn(), /response shape\.\n\n> Round half up$/);
  });

  it('is off once Codex has been interrupted, so a later /compact does not begin it', () => {
    const repo = repoWith({ 'PROGRESS.md': '## Next\n\n- Refunds\n' });
    repo.ok('connect', 'codex', '--relay', '--yes');
    const session = new CodexRollout(repo.dir).prompt(REQUEST).reply(161_000);
    hook(repo, session);
    repo.env.CODEX_THREAD_ID = session.id;
    assert.match(repo.ok('handoff', '--next', 'Part 2'), /Call your `new_context` tool/);
    session.record('event_msg', { type: 'turn_aborted' });
    assert.doesNotMatch(hook(repo, session, 'SessionStart', { source: 'compact' }), /of a relay/);
    assert.match(rawHook(repo, hookInput(repo, session, 'Stop')), /No relay\. The session was interrupted/);
  });

  it('lets Codex’s subagents clear their own context, and does not take a cleared one for the window’s end', () => {
    const repo = repoWith({ 'PROGRESS.md': '## Next\n\n- Refunds\n' });
    repo.ok('connect', 'codex', '--relay', '--yes');
    const session = new CodexRollout(repo.dir).prompt(REQUEST).reply(160_000);
    const reset = (extra = {}) =>
      rawHook(repo, hookInput(repo, session, 'PreToolUse', { tool_name: 'new_context', ...extra }));
    assert.equal(JSON.parse(reset()).hookSpecificOutput.permissionDecision, 'deny');
    assert.deepEqual([reset({ agent_id: 'a1' }), reset({ tool_name: 'Bash' })], ['', '']);
    session.newContext(160_000).reply(20_000);
    assert.equal(repo.json('context').sessions[0].window, 258_400);
  });
});

describe('baton connect --relay @slow', () => {
  const isOn = (repo: TestProject) => repo.json('doctor').agents[0].relay;

  it('hides the mod from git, keeps the choice, gives it to a new worktree, and is undone by Disconnect', () => {
    const repo = repoWith({ '.gitignore': '.mcp.json\n', '.baton/config.json': '{ "handoffAt": 60 }\n' });
    assert.match(repo.ok('connect', 'claude', '--relay', '--yes'), /goes on in a fresh context without asking you/);
    repo.ok('connect', 'claude', '--yes');
    assert.deepEqual([isOn(repo), repo.git('status', '--porcelain', '--', '.claude')], [true, '']);

    const other = new TestProject(`${repo.dir}-other`);
    repo.git('worktree', 'add', '-q', other.dir);
    assert.deepEqual([isOn(other), other.has('.claude/skills/baton-relay/hooks/relay.js')], [true, true]);
    repo.ok('connect', 'claude', '--no-relay', '--yes');
    assert.deepEqual([isOn(repo), isOn(other)], [false, false]);
    repo.ok('disconnect', 'claude');
    assert.deepEqual([repo.has('.claude'), other.has('.claude')], [false, false]);
  });

  it('adds Codex’s feature to the user’s own, and takes exactly that away again', () => {
    const own = '# Ours\r\n[features]\r\napps = false\r\n';
    const repo = repoWith({ '.codex/config.toml': own });
    repo.ok('connect', 'codex', '--yes');
    const [config, hooks] = [repo.read('.codex/config.toml'), repo.read('.codex/hooks.json')];
    repo.ok('connect', 'codex', '--relay', '--yes');
    assert.match(repo.read('.codex/config.toml'), /\[features\.token_budget\]\r\nenabled = true\r\n/);
    assert.equal(repo.read('.codex/hooks.json'), hooks);
    repo.ok('connect', 'codex', '--no-relay', '--yes');
    assert.equal(repo.read('.codex/config.toml'), config);
    repo.ok('connect', 'codex', '--relay', '--yes');
    repo.ok('disconnect', 'codex');
    assert.equal(repo.read('.codex/config.toml'), own);
  });

  const REFUSALS: [string, Record<string, string>, RegExp][] = [
    ['cline', {}, /Cline cannot relay/],
    ['codex', { '.codex/config.toml': '[features]\ntoken_budget = false\n' }, /token_budget" is turned off/],
    ['codex', { '.codex/config.toml': 'features = { apps = false }\n' }, /"features" is written inline/],
  ];
  for (const [agent, files, why] of REFUSALS) {
    it(`writes nothing, and says: ${why.source}`, () => {
      const repo = repoWith(files);
      const { status, stderr } = repo.baton('connect', agent, '--relay', '--yes');
      assert.notEqual(status, 0);
      assert.match(stderr, why);
      assert.equal(repo.git('status', '--porcelain', '--ignored'), '');
    });
  }
});
