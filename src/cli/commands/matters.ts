import { setTimeout as sleep } from 'node:timers/promises';
import { Option } from '@commander-js/extra-typings';
import { isAgentsShell, requirePerson } from '../../agent/agents-shell';
import { BatonError } from '../../base/errors';
import { visibly } from '../../base/text';
import type { Project } from '../../git/project';
import { withdraw } from '../../work/deliverables';
import { closedLine, ROOMY } from '../../work/describe';
import {
  answerQuestion,
  matterNamed,
  openMatter,
  readMatters,
  resolveMatter,
  saveAsDecision,
  type Matter,
} from '../../work/matters';
import { allowPolling, isPolled, pollIfDue } from '../../work/polling';
import { jsonOption, type Cli } from '../cli';
import { collect } from '../flags';
import { interruptibly } from '../interrupt';

const LOOK_MS = 500;

export function matterJson({ id, kind, text, options, until, opened, closed }: Matter): object {
  return { id, kind, text, options, until, opened, open: closed === null, answer: closed?.answer ?? null };
}

export function addAsk(cli: Cli): void {
  cli.program
    .command('ask')
    .description('put a question to the user, who may answer it days later')
    .argument('<text>', 'the question')
    .option('--option <text>', 'a possible answer (repeatable)', collect)
    .addOption(jsonOption())
    .action(async (text, options) => {
      const question = await openMatter(await cli.project(), {
        kind: 'question',
        text,
        options: options.option,
      });
      const { id } = question;
      cli.report(options, matterJson(question), [
        `Asked as ${id}. The user answers in the editor, or with \`baton answer ${id} TEXT\`.`,
      ]);
    });
}

export function addAnswer(cli: Cli): void {
  cli.program
    .command('answer')
    .description('answer a question; for a person only')
    .argument('<id>', 'the question')
    .argument('<text>', 'the answer, or an option’s number')
    .option('--decision', 'save it as a decision too')
    .addOption(new Option('--why <text>', 'the decision’s reason').implies({ decision: true }))
    .addOption(jsonOption())
    .action(async (id, text, options) => {
      requirePerson('answer a question');
      const project = await cli.project();
      const question = await answerQuestion(project, id, text, 'numbered');
      cli.announce(options, [`Answered ${id}: ${question.closed?.answer ?? ''}`]);
      const saved = options.decision && (await saveAsDecision(project, question, options.why));
      cli.report(options, { ...matterJson(question), decision: saved?.id ?? null }, [
        saved && `Recorded in ${saved.file}:${saved.line}.`,
      ]);
    });
}

export function addWait(cli: Cli): void {
  cli.program
    .command('wait')
    .description('record an outside result that is awaited')
    .argument('[text]', 'what is awaited')
    .option('--until <command>', 'a shell command that exits 0 once it is there; polled once the user has allowed it')
    .addOption(new Option('--allow <id>', 'allow a wait’s command to be polled; for a person only').conflicts('until'))
    .option('--poll', 'poll the allowed commands here, until their waits are over; an open editor does that by itself')
    .addOption(jsonOption())
    .action(async (text, options) => {
      const { until, allow, poll } = options;
      if (text === undefined ? until !== undefined || !(allow ?? poll) : allow !== undefined) {
        throw new BatonError('usage', 'Say what is awaited, or else give --allow or --poll.');
      }
      if (allow !== undefined) requirePerson('allow a command to be polled');
      const project = await cli.project();
      const opened = text === undefined ? undefined : await openMatter(project, { kind: 'wait', text, until });
      const wait = allow === undefined ? opened : matterNamed(await readMatters(project), allow);
      // A person who types the command has allowed it.
      if (wait && (allow !== undefined || (until !== undefined && cli.canAsk()))) await allowPolling(project, wait);
      if (wait) cli.announce(options, [waitLine(project, wait)]);
      const over = poll
        ? await interruptibly((signal) => pollAll(project, signal), 'Interrupted. The waits stay open.')
        : [];
      const data = {
        ...(wait && { ...matterJson(wait), polled: isPolled(project, wait) }),
        ...(poll && { over: over.map(matterJson) }),
      };
      cli.report(options, data, [
        ...over.map((closed) => closedLine(closed, ROOMY)),
        poll && over.length === 0 && 'No open wait has an allowed command.',
      ]);
    });
}

function waitLine(project: Project, wait: Matter): string {
  const { id, until } = wait;
  if (until === null) return `Waiting as ${id}. \`baton resolve ${id}\` ends the wait.`;
  return isPolled(project, wait)
    ? `Waiting as ${id}. An open editor, or \`baton wait --poll\`, polls \`${visibly(until)}\`.`
    : `Waiting as ${id}. Its command is polled once the user allows it, in the editor or with \`baton wait --allow ${id}\`.`;
}

/** Returns those that are over, whoever closed them. */
async function pollAll(project: Project, signal: AbortSignal): Promise<Matter[]> {
  const watched = new Set<string>();
  for (;;) {
    const matters = await readMatters(project);
    const waits = matters.filter((wait) => isPolled(project, wait));
    if (waits.length === 0 || signal.aborted) return matters.filter(({ id, closed }) => closed && watched.has(id));
    for (const { id } of waits) watched.add(id);
    const closed = await Promise.all(waits.map((wait) => pollIfDue(project, wait, signal)));
    if (closed.includes(undefined)) await sleep(LOOK_MS);
  }
}

export function addBlock(cli: Cli): void {
  cli.program
    .command('block')
    .description('record a missing precondition')
    .argument('<text>', 'what is missing')
    .addOption(jsonOption())
    .action(async (text, options) => {
      const block = await openMatter(await cli.project(), { kind: 'block', text });
      cli.report(options, matterJson(block), [`Blocked as ${block.id}. \`baton resolve ${block.id}\` lifts it.`]);
    });
}

export function addResolve(cli: Cli): void {
  cli.program
    .command('resolve')
    .description('end a wait or a block, drop a question, or take a deliverable off the list')
    .argument('<id>', 'as `baton status` shows it')
    .addOption(jsonOption())
    .action(async (id, options) => {
      const project = await cli.project();
      const by = isAgentsShell() ? 'agent' : 'person';
      const matter = (await withdraw(project, id)) ? undefined : await resolveMatter(project, id, { by, answer: null });
      cli.report(options, matter ? matterJson(matter) : { id }, [`Closed ${id}.`]);
    });
}
