import assert from 'node:assert/strict';
import { mkdirSync, statSync } from 'node:fs';
import path from 'node:path';
import { SessionFinder } from '../../src/context/session-finder';
import { CLI, type TestProject } from '../../test/support/project';
import { scratchEnvironment, scratchFolder } from '../../test/support/scratch';
import { createShop } from '../../test/support/shop';
import { ClaudeTranscript, CodexRollout } from '../../test/support/transcripts';
import { compare, run } from './compare';
import type { Peers } from './peers';

const DAY_MINUTES = 24 * 60;
/** Without these, ccusage also adds up costs, which Baton does not. */
const CONTEXT_ONLY = ['statusline', '--offline', '--no-cache', '--cost-source', 'cc'];

/** A shop in a home of its own, with one session of tool calls of about 4 KB each. */
function sessionOf(megabytes: number) {
  const shop = createShop({ ...scratchEnvironment(), TMPDIR: scratchFolder(), ANTHROPIC_API_KEY: 'dummy' });
  const session = new ClaudeTranscript(shop.dir, shop.env).prompt('Add refunds');
  let replies = 0;
  const work = () =>
    session.tool(100_000 + (replies++ % 40), 'Write', {
      file_path: 'a.js',
      content: 'export const a = 1;\n'.repeat(160),
    });
  while (statSync(session.file).size < megabytes * 1e6) work();
  return { shop, session, work };
}

/** A peer, with what Claude Code gives a status line. It finds no other transcript to scan. */
function statusLine({ shop, session }: ReturnType<typeof sessionOf>, program: string, ...args: string[]) {
  const input = JSON.stringify({
    session_id: session.id,
    transcript_path: session.file,
    cwd: shop.dir,
    model: { id: 'claude-opus-5-6', display_name: 'Opus' },
    cost: { total_cost_usd: 1 },
    workspace: { current_dir: shop.dir, project_dir: shop.dir },
  });
  const env = { ...shop.env, CLAUDE_CONFIG_DIR: scratchFolder() };
  mkdirSync(path.join(env.CLAUDE_CONFIG_DIR, 'projects'));
  return () => assert.match(run({ dir: shop.dir, env }, program, args, input), /100[,.]0/);
}

function addOldSessions({ env }: TestProject, count: number) {
  for (let index = 0; index < count / 2; index++) {
    const [cwd, days] = [`/elsewhere/project-${index % 250}`, 3 + (index % 100)];
    new ClaudeTranscript(cwd, env)
      .prompt('Old')
      .reply(9000)
      .age(days * DAY_MINUTES);
    new CodexRollout(cwd, env, new Date(Date.now() - days * DAY_MINUTES * 60_000)).reply(9000).age(days * DAY_MINUTES);
  }
}

/** Spread over a year and 250 projects, one of which is this one. */
function addOldCodexSessions({ dir, env }: TestProject, count: number) {
  for (let index = 0; index < count; index++) {
    const [cwd, days] = [index % 250 === 0 ? dir : `/elsewhere/project-${index % 250}`, 3 + (index % 365)];
    new CodexRollout(cwd, env, new Date(Date.now() - days * DAY_MINUTES * 60_000)).reply(9000).age(days * DAY_MINUTES);
  }
}

export async function benchContext(peers: Peers) {
  const [long, short, crowded] = [sessionOf(100), sessionOf(1), sessionOf(1)];
  addOldCodexSessions(crowded.shop, 10_000);
  const context = (shop: TestProject) => () => assert.match(run(shop, process.execPath, [CLI, 'context']), /25%/);
  const cases = {
    'baton context, 100 MB': context(long.shop),
    'baton context, 1 MB': context(short.shop),
    'baton context, 1 MB, beside 10,000 old Codex sessions': context(crowded.shop),
    'node -e 0': () => run(long.shop, process.execPath, ['-e', '0']),
    'ccusage statusline, 100 MB': statusLine(long, peers.ccusage, ...CONTEXT_ONLY),
    ccstatusline: statusLine(long, peers.ccstatusline),
  };
  const started = performance.now();
  context(crowded.shop)();
  const firstLook = Math.round(performance.now() - started);
  await compare('The context of a transcript that has just grown, whole processes', 41, cases, (name) =>
    (name.includes('beside') ? crowded : name.includes(' 1 MB') ? short : long).work(),
  );
  console.log(`The first look beside 10,000 old sessions: ${firstLook} ms`);
}

export async function benchMeter(peers: Peers) {
  const [long, crowded] = [sessionOf(100), sessionOf(1)];
  addOldSessions(crowded.shop, 5000);
  const firstLooks: string[] = [];
  const update = async ({ shop }: typeof long) => {
    const finder = new SessionFinder(shop.dir);
    const homes = { 'claude-code': shop.env.CLAUDE_CONFIG_DIR, codex: shop.env.CODEX_HOME };
    const started = performance.now();
    const read = async () => assert.equal((await finder.sessions({ homes }))[0]?.percent, 25);
    await read();
    firstLooks.push(`${Math.round(performance.now() - started)} ms`);
    return read;
  };
  const cases = {
    'ccusage’s native binary, 100 MB': statusLine(long, peers.native, ...CONTEXT_ONLY),
    'An update, 100 MB': await update(long),
    'An update, beside 5,000 old sessions of other projects': await update(crowded),
  };
  await compare('A meter update after a reply, in process', 21, cases, () => [long.work(), crowded.work()]);
  console.log(`The first look, once for each window: ${firstLooks.join(' and ')}`);
}
