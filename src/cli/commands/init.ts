import { Option } from '@commander-js/extra-typings';
import { t } from '@vscode/l10n';
import { BatonError, ifPermitted } from '../../base/errors';
import { commaList, msg } from '../../base/message';
import { installStableCli } from '../../base/stable-cli';
import { recordNotes } from '../../evidence/notes-record';
import { openProject, settingsFile, type Project } from '../../git/project';
import { expandGoalPrompt } from '../../handoff/prompts';
import { initProject } from '../../init/init';
import { detectToolchain } from '../../init/toolchain';
import { findRootInRepository } from '../../notes/find-root';
import { readStateFiles } from '../../notes/state-files';
import { TEMPLATE_LANGUAGES } from '../../notes/templates';
import { notesToOffer, whyNotMainNotes } from '../../notes/write';
import { jsonOption, type Cli } from '../cli';

export function addInit(cli: Cli): void {
  cli.program
    .command('init')
    .summary(t('set up the state files in this project'))
    .description(t('write the state files that are missing, and add the routine to AGENTS.md'))
    .option('--private', t('keep Baton’s files out of git: no tracked file changes, and a handoff makes no commit'))
    .option('--check <command>', t('the shell command that tells whether the project is healthy (default: detected)'))
    .addOption(new Option('--lang <language>', t('the language of new files')).choices(TEMPLATE_LANGUAGES))
    .option('--prompt <goal>', t('write nothing; print a prompt that has your agent expand this goal into features'))
    .addOption(jsonOption())
    .action(async (options) => {
      const start = await cli.startFolder();
      // A package in a monorepo is a separate project, but a folder such as `src/` is not.
      const isPackage = Object.values(await detectToolchain({ root: start, boundary: start })).some(Boolean);
      const project = await openProject(
        isPackage || cli.program.opts().C !== undefined ? start : await findRootInRepository(start),
      );
      if (options.prompt !== undefined) {
        const prompt = expandGoalPrompt(project, await readStateFiles(project), options.prompt, 'baton');
        cli.report(options, { prompt }, [prompt.trimEnd()]);
        return;
      }
      const existing = project.config.check;
      const check =
        existing ?? options.check ?? (await confirmCheck(cli, (await detectToolchain(project)).check, options));
      const isPrivate = project.isPrivate || options.private === true;
      const notes = await askWhereToWrite(cli, { ...project, isPrivate }, options);
      const steps = await initProject(project, { check, language: options.lang, isPrivate: options.private, notes });
      const result = await openProject(project.root);
      // The merge driver runs this copy, which outlives an update.
      if (result.repo && !result.isPrivate) await ifPermitted(installStableCli(__dirname));
      await recordNotes(result, 'guard');
      const config = await settingsFile(result);
      const files = (added: boolean): string[] =>
        steps.filter(({ old }) => (old !== undefined) === added).map(({ file }) => file);
      const data = { root: project.root, private: result.isPrivate, created: files(false), updated: files(true) };
      cli.report(options, { ...data, check: check ?? null }, [
        ...steps.map(({ file, old, copyOf }) =>
          commaList([old ? msg`Added to ${file}` : msg`Created ${file}`, copyOf && msg`in place of ${copyOf}`]),
        ),
        steps.length === 0 &&
          result.isPrivate === project.isPrivate &&
          msg`Everything is set up already; nothing was changed.`,
        whyNotMainNotes(result, await readStateFiles(result)),
        result.isPrivate &&
          msg`This project is in private mode: git does not see Baton’s files, and a handoff makes no commit.`,
        check === undefined
          ? msg`No check was found. Set "check" in ${config}, or run \`baton init --check COMMAND\`.`
          : msg`The check is \`${check}\`. To change it, edit ${config}.`,
        existing !== undefined &&
          options.check !== undefined &&
          options.check !== existing &&
          msg`--check was not applied, since init overwrites nothing.`,
        !project.repo && project.withoutGit,
        steps.some(({ role }) => role === 'features') &&
          msg`Next, have your agent expand the goal into features. Run \`baton init --prompt "YOUR GOAL"\` to get a prompt for that.`,
      ]);
    });
}

/** Returns the notes file that the user chose, or undefined if there is nothing to ask or nobody to answer. */
async function askWhereToWrite(cli: Cli, project: Project, options: { json?: true }): Promise<string | undefined> {
  if (!cli.canAsk(options)) return undefined;
  const state = await readStateFiles(project);
  const found = await notesToOffer(project, state);
  if (found === undefined) return undefined;
  const { file } = state.ownNotes;
  const answer = await cli.askYesOrNo(
    msg`May Baton write its notes to ${found}? If not, it writes to ${file} and reads both.`,
  );
  return answer === undefined ? undefined : answer ? found : file;
}

async function confirmCheck(
  cli: Cli,
  detected: string | undefined,
  flags: { json?: true },
): Promise<string | undefined> {
  if (!cli.canAsk(flags)) return detected;
  const answer = await cli.ask(msg`Check command (Enter for ${detected ?? msg`none`}):`);
  if (answer === undefined) throw new BatonError('failed', msg`Nothing was written.`);
  return answer || detected;
}
