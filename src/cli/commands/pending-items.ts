// The commands for questions, waits, blocks and deliverables.
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Option } from '@commander-js/extra-typings';
import { t } from '@vscode/l10n';
import { isAgentsShell, requirePerson } from '../../agent/agents-shell';
import { BatonError } from '../../base/errors';
import { localize } from '../../base/localize';
import { english, msg, type Text } from '../../base/message';
import { escapeInvisible } from '../../base/text';
import type { Project } from '../../git/project';
import { addDeliverable, withdrawDeliverable, type Deliverable } from '../../work/deliverables';
import {
  answerQuestion,
  openPendingItem,
  readPendingItems,
  requirePendingItem,
  resolvePendingItem,
  saveAsDecision,
  type PendingItem,
} from '../../work/pending-items';
import { allowPolling, isPolled, pollIfDue } from '../../work/polling';
import { closedLine, FULL_LIST } from '../../work/work';
import { jsonOption, type Cli } from '../cli';
import { collect } from '../flags';
import { interruptibly } from '../interrupt';

const POLL_MS = 500;

export function pendingItemJson({ id, kind, text, options, until, opened, closed }: PendingItem): object {
  return { id, kind, text, options, until, opened, open: closed === null, answer: closed?.answer ?? null };
}

export function addAsk(cli: Cli): void {
  cli.program
    .command('ask')
    .description(t('record a question for the user, who may answer it days later'))
    .argument('<text>', t('the question'))
    .option('--option <text>', t('a possible answer (repeatable)'), collect)
    .addOption(jsonOption())
    .action(async (text, options) => {
      const question = await openPendingItem(await cli.project(), { kind: 'question', text, options: options.option });
      const { id } = question;
      cli.report(options, pendingItemJson(question), [
        msg`Asked as ${id}. The user answers in the editor, or with \`baton answer ${id} TEXT\`.`,
      ]);
    });
}

export function addAnswer(cli: Cli): void {
  cli.program
    .command('answer')
    .description(t('answer a question; for a person only'))
    .argument('<id>', t('the question'))
    .argument('<text>', t('the answer, or an option’s number'))
    .option('--decision', t('save it as a decision too'))
    .addOption(new Option('--why <text>', t('the decision’s reason')).implies({ decision: true }))
    .addOption(jsonOption())
    .action(async (id, text, options) => {
      requirePerson(msg`Only a person can answer a question.`);
      const project = await cli.project();
      // Options are shown in the user's language, but an answer is stored in English.
      const choices = (await readPendingItems(project)).find((item) => item.id === id)?.options ?? [];
      const typed = choices.find((choice) => localize(choice) === text.trim());
      const question = await answerQuestion(project, id, english(typed ?? text), 'numbered');
      const answer = question.closed?.answer ?? '';
      cli.announce(options, [msg`Answered ${id}: ${choices.find((choice) => english(choice) === answer) ?? answer}`]);
      const saved = options.decision && (await saveAsDecision(project, question, options.why));
      cli.report(options, { ...pendingItemJson(question), decision: saved?.id ?? null }, [
        saved && msg`Recorded in ${saved.file}:${saved.line}.`,
      ]);
    });
}

export function addWait(cli: Cli): void {
  cli.program
    .command('wait')
    .description(t('record that the task waits for an outside result'))
    .argument('[text]', t('what the task waits for'))
    .option('--until <command>', t('a shell command that exits 0 when the wait is over; the user must allow it'))
    .addOption(
      new Option('--allow <id>', t('allow a wait’s command to be polled; for a person only')).conflicts('until'),
    )
    .option('--poll', t('poll the allowed commands until their waits are over, as an open editor does'))
    .addOption(jsonOption())
    .action(async (text, options) => {
      const { until, allow, poll } = options;
      if (text === undefined ? until !== undefined || !(allow ?? poll) : allow !== undefined) {
        throw new BatonError('usage', msg`Say what the task waits for, or give --allow or --poll instead.`);
      }
      if (allow !== undefined) requirePerson(msg`Only a person can allow a command to be polled.`);
      const project = await cli.project();
      const opened = text === undefined ? undefined : await openPendingItem(project, { kind: 'wait', text, until });
      const wait = allow === undefined ? opened : requirePendingItem(await readPendingItems(project), allow);
      // A person who types the command has allowed it.
      if (wait && (allow !== undefined || (until !== undefined && cli.canAsk()))) await allowPolling(project, wait);
      if (wait) cli.announce(options, [waitLine(project, wait)]);
      const over = poll
        ? await interruptibly((signal) => pollAll(project, signal), msg`Interrupted. The waits stay open.`)
        : [];
      const data = {
        ...(wait && { ...pendingItemJson(wait), polled: isPolled(project, wait) }),
        ...(poll && { over: over.map(pendingItemJson) }),
      };
      cli.report(options, data, [
        ...over.map((closed) => closedLine(closed, FULL_LIST)),
        poll && over.length === 0 && msg`No open wait has an allowed command.`,
      ]);
    });
}

function waitLine(project: Project, wait: PendingItem): Text {
  const { id, until } = wait;
  if (until === null) return msg`Waiting as ${id}. Run \`baton resolve ${id}\` to end the wait.`;
  return isPolled(project, wait)
    ? msg`Waiting as ${id}. An open editor, or \`baton wait --poll\`, polls \`${escapeInvisible(until)}\`.`
    : msg`Waiting as ${id}. Its command is polled once the user allows it, in the editor or with \`baton wait --allow ${id}\`.`;
}

/** Polls until no allowed wait is open. Returns the waits that ended, including any that another process closed. */
async function pollAll(project: Project, signal: AbortSignal): Promise<PendingItem[]> {
  const watched = new Set<string>();
  for (;;) {
    const items = await readPendingItems(project);
    const waits = items.filter((wait) => isPolled(project, wait));
    if (waits.length === 0 || signal.aborted) return items.filter(({ id, closed }) => closed && watched.has(id));
    for (const { id } of waits) watched.add(id);
    const closed = await Promise.all(waits.map((wait) => pollIfDue(project, wait, signal)));
    if (closed.includes(undefined)) await sleep(POLL_MS);
  }
}

export function addBlock(cli: Cli): void {
  cli.program
    .command('block')
    .description(t('record a missing precondition'))
    .argument('<text>', t('what is missing'))
    .addOption(jsonOption())
    .action(async (text, options) => {
      const block = await openPendingItem(await cli.project(), { kind: 'block', text });
      const { id } = block;
      cli.report(options, pendingItemJson(block), [msg`Blocked as ${id}. Run \`baton resolve ${id}\` to unblock.`]);
    });
}

export function addResolve(cli: Cli): void {
  cli.program
    .command('resolve')
    .description(t('end a wait or a block, drop a question, or withdraw a deliverable'))
    .argument('<id>', t('the id that `baton status` shows'))
    .addOption(jsonOption())
    .action(async (id, options) => {
      const project = await cli.project();
      const by = isAgentsShell() ? 'agent' : 'person';
      const item = (await withdrawDeliverable(project, id))
        ? undefined
        : await resolvePendingItem(project, id, { by, answer: null });
      cli.report(options, item ? pendingItemJson(item) : { id }, [msg`Closed ${id}.`]);
    });
}

export function addDeliver(cli: Cli): void {
  cli.program
    .command('deliver')
    .description(t('mark a file as a result for the user'))
    .argument('<path>', t('a file in the project'))
    .requiredOption('--title <text>', t('what the file is'))
    .option('--draft', t('the file is not final yet'))
    .addOption(jsonOption())
    .action(async (file, options) => {
      const target = path.resolve(await cli.startFolder(), file);
      const delivered = await addDeliverable(await cli.project(), target, options.title, options.draft ?? false);
      cli.report(options, deliverableJson(delivered), [
        delivered.draft
          ? msg`Delivered ${delivered.path} as ${delivered.id}, a draft.`
          : msg`Delivered ${delivered.path} as ${delivered.id}, final.`,
      ]);
    });
}

export function deliverableJson(deliverable: Deliverable): object {
  return { ...deliverable, event: undefined };
}
