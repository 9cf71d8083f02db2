// The commands that commit a session's work: handoff and checkpoint.
import { Option } from '@commander-js/extra-typings';
import { t } from '@vscode/l10n';
import { isAgentsShell } from '../../agent/agents-shell';
import { instructionAfterHandoff } from '../../agent/handoff-instructions';
import { scheduleRelay } from '../../agent/relay/schedule';
import type { DraftFailure } from '../../anthropic/draft-request';
import { DEFAULT_MODEL } from '../../anthropic/endpoint';
import { BatonError } from '../../base/errors';
import { listSome, msg, type Line } from '../../base/message';
import type { Session } from '../../context/session';
import { checkJson } from '../../evidence/check-result';
import type { Project } from '../../git/project';
import { leftOutOf } from '../../handoff/changes';
import { createCheckpoint } from '../../handoff/checkpoint';
import { planClaudeDraft, redraftWithClaude } from '../../handoff/claude-draft';
import { completeHandoff, defaultReview } from '../../handoff/complete';
import { changedLines } from '../../handoff/merge';
import { prepareHandoff, type HandoffDraft } from '../../handoff/prepare';
import { checkpointLines, handoffLines, skippedLines } from '../../handoff/report';
import { readWithOtherNotes } from '../../notes/progress/read';
import { asSession, findSessions, type Sessions } from '../../sessions/choose-session';
import { jsonOption, type Cli } from '../cli';
import { addNoteFlags, addSelectionFlags, noteFrom, selectionFrom } from '../flags';
import { interruptibly } from '../interrupt';
import { openItemsJson } from '../output';

const AUTHORS = ['local', 'claude'] as const;

export function addHandoff(cli: Cli): void {
  const command = cli.program
    .command('handoff')
    .summary(t('run the check, update the notes and commit'))
    .description(t('take a snapshot, run the check, update the notes and commit the session’s work'))
    .option('-m, --message <subject>', t('the commit’s subject'))
    .option('--why <text>', t('why the work was done this way'));
  addNoteFlags(command);
  addSelectionFlags(command);
  command
    .option('--session <id>', t('the session to hand off (default: this shell’s, else the most recently active)'))
    .option('--no-check', t('do not run the check'))
    .option('--no-commit', t('do everything but commit'))
    .option('--no-relay', t('do not go on in a fresh context: the work is finished, or needs the user'))
    .addOption(new Option('--draft <author>', t('who drafts the update; claude gets the transcript')).choices(AUTHORS))
    .option('--model <id>', t('the model for --draft claude (default: {0})', DEFAULT_MODEL))
    .option('--dry-run', t('show the update; run no check and change nothing'))
    .addOption(jsonOption())
    .action(async (options) => {
      if (options.model !== undefined && options.draft !== 'claude') {
        throw new BatonError('usage', msg`--model needs --draft claude.`);
      }
      const { project, session, sessions } = await projectAndSession(cli, options.session);
      const request = {
        session,
        sessions,
        note: noteFrom(options),
        subject: options.message,
        why: options.why,
        ...(await selectionFrom(cli, project, options)),
        skipCheck: !options.check,
        skipCommit: !options.commit,
        dryRun: options.dryRun,
      };
      const prepare = (): Promise<HandoffDraft> =>
        interruptibly((signal) => prepareHandoff(project, { ...request, signal }));
      const drafted =
        options.draft === 'claude'
          ? await draftWithClaude(cli, project, session, options.model, prepare)
          : { draft: await prepare() };
      const { draft } = drafted;
      const review = defaultReview(draft);
      const common = {
        session: session?.id ?? null,
        snapshot: draft.snapshot?.id ?? null,
        check: checkJson(draft.check),
        outcomes: draft.outcomes,
        problems: draft.problems,
        violations: draft.guard?.violations ?? [],
        outdated: draft.facts.outdated,
        ...draftJson(drafted),
      };

      if (options.dryRun) {
        const log = draft.decisions?.items.length ? [draft.decisions.file] : [];
        const notes = [draft.file, ...log].filter((name) => !draft.skipped.some(({ path }) => path === name));
        const { file, before, after, subject, skipsCommit } = draft;
        const files = skipsCommit === undefined ? [...new Set([...notes, ...review.include])] : [];
        const skipped = skipsCommit === undefined ? leftOutOf(draft) : [];
        const openItems = openItemsJson(readWithOtherNotes(file, after, draft.facts.around));
        cli.report(options, { id: null, ...common, files, skipped, subject, notes: after, ...openItems }, [
          msg`Dry run: nothing was changed. ${file} would change like this:`,
          ...changedLines(before ?? '', after),
          draft.elsewhere,
          ...draftLines(draft),
          skipsCommit === undefined
            ? (draft.obstacle ?? msg`It would commit ${listSome(files, 20)} as “${subject}”.`)
            : msg`It would make no commit. ${skipsCommit}`,
          ...skippedLines(skipped),
        ]);
        return;
      }
      const result = await completeHandoff(project, draft, review);
      const { progress, commit, files, skipped, failure } = result;
      const isByAgent = !failure && isAgentsShell();
      const asked = { note: request.note, isRefused: !options.relay };
      const relay = isByAgent && session ? await scheduleRelay(project, session, asked) : undefined;
      cli.report(options, { id: commit, ...common, files, skipped, ...openItemsJson(progress) }, [
        ...draftLines(draft),
        ...handoffLines(draft, result),
        isByAgent && (await instructionAfterHandoff(project, session, relay)),
      ]);
      if (failure) throw failure;
    });
}

/** A session that is named brings its task. One that is only guessed does not, so the notes are those of `status`. */
async function projectAndSession(cli: Cli, id: string | undefined): Promise<Sessions & { project: Project }> {
  const project = await cli.project();
  const found = await findSessions(project, id);
  return { ...found, project: id === undefined ? project : asSession(project, found.session) };
}

interface Drafted {
  draft: HandoffDraft;
  /** Why the local draft is used instead of Claude's. */
  failure?: DraftFailure;
}

async function draftWithClaude(
  cli: Cli,
  project: Project,
  session: Session | undefined,
  model: string | undefined,
  prepare: () => Promise<HandoffDraft>,
): Promise<Drafted> {
  const key = process.env.ANTHROPIC_API_KEY;
  const plan = await planClaudeDraft(project, session, { key, model, keyRemedy: msg`Set ANTHROPIC_API_KEY.` });
  if ('disclosure' in plan) cli.warn(plan.disclosure);
  const local = await prepare();

  // Here Ctrl+C cancels only Claude's draft, not the handoff. A second Ctrl+C ends the process.
  const controller = new AbortController();
  const cancel = (): void => controller.abort();
  process.once('SIGINT', cancel);
  try {
    const drafted = await redraftWithClaude(project, local, plan, controller.signal);
    if (drafted.failure) cli.warn(msg`baton: ${drafted.failure.message} The local draft is used instead.`);
    return drafted;
  } finally {
    process.off('SIGINT', cancel);
  }
}

function draftJson({ draft: { facts, decisions }, failure }: Drafted): object {
  return {
    draft: {
      author: facts.claim ? 'claude' : 'local',
      model: facts.claim?.model ?? null,
      reason: failure?.reason ?? null,
      message: failure?.message ?? null,
    },
    decisions: decisions?.items ?? [],
  };
}

function draftLines({ facts: { claim }, decisions }: HandoffDraft): Line[] {
  return [
    claim && msg`Drafted by ${claim.model} from the transcript, and not checked.`,
    ...(decisions?.items ?? []).flatMap(({ title, why, rejected = [] }) => [
      msg`Decision for ${decisions?.file ?? ''}: ${title}`,
      msg`  Reason: ${why}`,
      ...rejected.map((text) => msg`  Rejected: ${text}`),
    ]),
  ];
}

export function addCheckpoint(cli: Cli): void {
  const command = cli.program
    .command('checkpoint')
    .description(t('commit the session’s work, with your hooks and signing, leaving out secrets and large files'))
    .requiredOption('-m, --message <subject>', t('what changed'))
    .option('--why <text>', t('why the work was done this way'))
    .option('--session <id>', t('the session to commit for (default: this shell’s, else the most recently active)'));
  addSelectionFlags(command);
  command.addOption(jsonOption()).action(async (options) => {
    const { project, ...found } = await projectAndSession(cli, options.session);
    const { guard, ...checkpoint } = await createCheckpoint(project, {
      subject: options.message,
      why: options.why,
      ...found,
      ...(await selectionFrom(cli, project, options)),
    });
    cli.report(options, { ...checkpoint, violations: guard?.violations ?? [] }, checkpointLines(checkpoint, guard));
  });
}
