import { Option } from '@commander-js/extra-typings';
import { isAgentsShell } from '../../agent/agents-shell';
import { closingWords } from '../../agent/closing-words';
import { BatonError } from '../../base/errors';
import { listSome } from '../../base/text';
import { DEFAULT_MODEL } from '../../claude/endpoint';
import { leftOutOf } from '../../handoff/changes';
import { findSessions } from '../../handoff/choose-session';
import { completeHandoff, unreviewed } from '../../handoff/complete';
import { changedLines } from '../../handoff/line-diff';
import { prepareHandoff, type HandoffDraft } from '../../handoff/prepare';
import { handoffLines, skippedLines } from '../../handoff/report';
import { readAmong } from '../../notes/progress/read';
import { draftJson, draftLines, draftWithClaude } from '../claude-draft';
import { jsonOption, type Cli } from '../cli';
import { addNoteFlags, ALL, EXCLUDE, INCLUDE, noteFrom, selectionFrom } from '../flags';
import { interruptibly } from '../interrupt';
import { standingJson } from '../output';
import { checkJson } from './check';

export function addHandoff(cli: Cli): void {
  const command = cli.program
    .command('handoff')
    .description('take a snapshot, run the check, update the notes and commit the session’s work')
    .option('-m, --message <subject>', 'the commit’s subject')
    .option('--why <text>', 'why the work was done this way');
  addNoteFlags(command);
  command
    .option('--session <id>', 'the session to hand off (default: this shell’s, else the most recently active)')
    .option('--no-check', 'do not run the check')
    .option('--no-commit', 'do everything but commit')
    .addOption(INCLUDE)
    .addOption(EXCLUDE)
    .addOption(ALL)
    .addOption(
      new Option('--draft <author>', 'who drafts the update; claude is sent the transcript').choices([
        'local',
        'claude',
      ]),
    )
    .option('--model <id>', `the model for --draft claude (default: ${DEFAULT_MODEL})`)
    .option('--dry-run', 'show the update; run no check and change nothing')
    .addOption(jsonOption())
    .action(async (options) => {
      if (options.model !== undefined && options.draft !== 'claude') {
        throw new BatonError('usage', '--model is for --draft claude. Add that, or leave it out.');
      }
      const project = await cli.project();
      const { session, sessions } = await findSessions(project, options.session);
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
      const review = unreviewed(draft);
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
        const notes = [draft.file, ...log].filter((file) => !draft.skipped.some(({ path }) => path === file));
        const commits = draft.skipsCommit === undefined;
        const files = commits ? [...new Set([...notes, ...review.include])] : [];
        const skipped = commits ? leftOutOf(draft) : [];
        cli.report(
          options,
          {
            id: null,
            ...common,
            files,
            skipped,
            subject: draft.subject,
            notes: draft.after,
            ...standingJson(readAmong(draft.file, draft.after, draft.facts.around)),
          },
          [
            `A dry run; nothing was changed. ${draft.file} would change like this:`,
            ...changedLines(draft.before ?? '', draft.after),
            draft.elsewhere,
            ...draftLines(draft),
            commits
              ? (draft.obstacle ?? `It would commit ${listSome(files, 20)} as “${draft.subject}”.`)
              : `It would make no commit. ${draft.skipsCommit}`,
            ...skippedLines(skipped),
          ],
        );
        return;
      }
      const result = await completeHandoff(project, draft, review);
      const { progress, commit, files, skipped, failure } = result;
      cli.report(options, { id: commit, ...common, files, skipped, ...standingJson(progress) }, [
        ...draftLines(draft),
        ...handoffLines(draft, result),
        !failure && isAgentsShell() && (await closingWords(project, session)),
      ]);
      if (failure) throw failure;
    });
}
