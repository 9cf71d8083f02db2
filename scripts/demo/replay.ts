// Plays the demo's agent. Only the agent is a stand-in: the hooks, checks, commits and relays are Baton's own.
import type { TestProject } from '../../test/support/project';
import { StandInClaude } from '../../test/support/stand-in';
import { PARTS, REQUEST, type Part } from './task';

const [FRESH, STEP] = [24_000, 28_000];

export interface Audience {
  tell(line: string): void;
  /** Leaves time to watch. */
  pause(): Promise<unknown>;
}

export async function replay(shop: TestProject, audience: Audience) {
  const claude = new StandInClaude(shop);
  claude.session.prompt(REQUEST).tool(FRESH, 'Read', {});
  audience.tell('An agent is at work. Click Baton in the activity bar, then Set Up Baton, then Set Up.');
  while (!shop.has('.claude/settings.local.json')) await audience.pause();
  claude.hook('SessionStart', { source: 'resume' });
  audience.tell(
    'The demo has started its agent again. Watch the status bar and the sidebar: you need not press a key.',
  );

  for (const part of PARTS) {
    const tokens = await work(claude, part, audience);
    const { message, done, next } = part.handoff;
    claude.inShell(
      'handoff',
      '-m',
      message,
      ...done.flatMap((step) => ['--done', step]),
      ...(next ? ['--next', next] : []),
    );
    claude.session.reply(tokens + 2000, next ? 'Handed off.' : 'Paging and refunds are done.');
    claude.hook('Stop');
    if (!next) break;
    await audience.pause();
    if (!claude.relayIfDue().startsWith('# Brief')) {
      audience.tell('The agent has handed off. With the relay off, it now waits for you to run Baton: Resume.');
      return;
    }
    audience.tell(`At 60% the agent handed off “${message}”, and went on in a fresh context.`);
  }
  audience.tell('The task is finished. Run Baton: Show Report to see it as one line.');
}

/** Works until Baton asks for a handoff, or for a while if the part is the last. Returns the tokens in use. */
async function work(claude: StandInClaude, { files, decision, verifies, handoff }: Part, audience: Audience) {
  let tokens = FRESH;
  claude.session.tool(tokens, 'Read', {});
  await audience.pause();
  claude.repo.write(files);
  const isOver = () => claude.hook().includes('hand this session off') || (!handoff.next && tokens > 4 * STEP);
  do {
    tokens += STEP;
    for (const name of Object.keys(files)) claude.session.edit(tokens, name);
    await audience.pause();
  } while (!isOver());
  if (decision) claude.inShell('decide', decision.title, '--why', decision.why);
  claude.inShell('verify', verifies.id, '--', ...verifies.command.split(' '));
  return tokens;
}
