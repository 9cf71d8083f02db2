import { Option } from '@commander-js/extra-typings';
import { isAgentsShell } from '../../agent/agents-shell';
import { closingWords } from '../../agent/closing-words';
import { BatonError } from '../../base/errors';
import { listSome } from '../../base/text';
import { DEFAULT_MODEL } from '../../claude/endpoint';
import { SessionFinder } from '../../context/session-finder';
import { chooseSession } from '../../handoff/choose-session';
import { completeHandoff, unreviewed } from '../../handoff/complete';
import { changedLines } from '../../handoff/line-diff';
import { prepareHandoff, type HandoffDraft } from '../../handoff/prepare';
import { handoffLines, leftOut, skippedLines } from '../../handoff/report';
import { readJournal } from '../../journal/journal';
import { readProgress } from '../../notes/progress/read';
import { draftJson, draftLines, draftWithClaude } from '../claude-draft';
import { interruptibly } from '../interrupt';
import { locateProject } from '../locate';
import type { Program } from '../main';
import { addNoteFlags, noteFrom } from '../note-flags';
import { JSON_FLAG, report, standingJson } from '../output';
import { checkJson } from './check';

export function addHandoff(program: Program): void {
  const command = program
    .command('handoff')
    .description('take a snapshot, run the check, update the notes and commit')
    .option('-m, --message <subject>', 'the commit’s subject')
    .option('--why <text>', 'why the work was done this way');
  addNoteFlags(command);
  command
    .option('--session <id>', 'the session to hand off (default: this shell’s, else the most recently active)')
    .option('--no-check', 'do not run the check')
    .addOption(
      new Option('--draft <author>', 'who drafts the update; claude is sent the transcript').choices([
        'local',
        'claude',
      ]),
    )
    .option('--model <id>', `the model for --draft claude (default: ${DEFAULT_MODEL})`)
    .option('--dry-run', 'show the update; run no check and change nothing')
    .option(...JSON_FLAG)
    .action(async (options) => {
      if (options.model !== undefined && options.draft !== 'claude') {
        throw new BatonError('usage', '--model is for --draft claude. Add that, or leave it out.');
      }
      const project = await locateProject(program);
      const sessions = await new SessionFinder(project.root).sessions(project.config);
      const session = chooseSession(sessions, options.session, (await readJournal(project)).latest('handoff')?.time);
      const request = {
        session,
        sessions,
        note: noteFrom(options),
        subject: options.message,
        why: options.why,
        skipCheck: !options.check,
        dryRun: options.dryRun,
      };
      const prepare = (): Promise<HandoffDraft> =>
        interruptibly((signal) => prepareHandoff(project, { ...request, signal }));
      const drafted =
        options.draft === 'claude'
          ? await draftWithClaude(project, session, options.model, prepare)
          : { draft: await prepare() };
      const { draft } = drafted;
      const review = unreviewed(draft);
      const skipped = leftOut(draft);
      const common = {
        session: session?.id ?? null,
        snapshot: draft.snapshot?.id ?? null,
        check: checkJson(draft.check),
        skipped,
        outcomes: draft.outcomes,
        problems: draft.problems,
        violations: draft.guard?.violations ?? [],
        outdated: draft.facts.outdated,
        ...draftJson(drafted),
      };

      if (options.dryRun) {
        const log = draft.decisions?.items.length ? [draft.decisions.file] : [];
        const files = [...new Set([draft.file, ...log, ...review.include])];
        report(
          options,
          {
            id: null,
            ...common,
            files,
            subject: draft.subject,
            notes: draft.after,
            ...standingJson(readProgress(draft.file, draft.after)),
          },
          [
            `A dry run; nothing was changed. ${draft.file} would change like this:`,
            ...changedLines(draft.before ?? '', draft.after),
            ...draftLines(draft),
            draft.obstacle ?? `It would commit ${listSome(files, 20)} as “${draft.subject}”.`,
            ...skippedLines(skipped),
          ],
        );
        return;
      }
      const result = await completeHandoff(project, draft, review);
      const { progress, commit, files, failure } = result;
      report(options, { id: commit, ...common, files, ...standingJson(progress) }, [
        ...draftLines(draft),
        ...handoffLines(project, draft, result),
        !failure && isAgentsShell() && (await closingWords(project, session)),
      ]);
      if (failure) throw failure;
    });
}
