import { createInterface } from 'node:readline/promises';
import { Option } from '@commander-js/extra-typings';
import { CONFIG_FILE } from '../../base/config';
import { openProject } from '../../git/project';
import { initProject } from '../../handoff/init/init';
import { detectToolchain } from '../../handoff/init/toolchain';
import { expandGoalPrompt } from '../../handoff/prompts';
import { readStateFiles } from '../../notes/state-files';
import { TEMPLATE_LANGUAGES } from '../../notes/templates';
import { findRoot } from '../../notes/find-root';
import { startFolder } from '../locate';
import type { Program } from '../main';
import { JSON_FLAG, report } from '../output';

export function addInit(program: Program): void {
  program
    .command('init')
    .description('write the state files that are missing, and add the routine to AGENTS.md')
    .option('--check <command>', 'the shell command that tells whether the project is healthy (default: detected)')
    .addOption(new Option('--lang <language>', 'the language of new files').choices(TEMPLATE_LANGUAGES))
    .option('--prompt <goal>', 'write nothing; print a prompt that has your agent expand this goal into features')
    .option(...JSON_FLAG)
    .action(async (options) => {
      const start = await startFolder(program);
      // A package in a monorepo is a project of its own; `src/` is not.
      const isPackage = Object.values(await detectToolchain({ root: start, boundary: start })).some(Boolean);
      const project = await openProject(isPackage || program.opts().C !== undefined ? start : await findRoot(start));
      if (options.prompt !== undefined) {
        const prompt = expandGoalPrompt(await readStateFiles(project), options.prompt, 'baton');
        report(options, { prompt }, [prompt.trimEnd()]);
        return;
      }
      const existing = project.config.check;
      const check = existing ?? options.check ?? (await confirm((await detectToolchain(project)).check, options.json));
      const steps = await initProject(project, { check, language: options.lang });
      const files = (added: boolean): string[] =>
        steps.filter(({ old }) => (old !== undefined) === added).map(({ file }) => file);
      report(options, { root: project.root, created: files(false), updated: files(true), check: check ?? null }, [
        ...steps.map(({ file, old }) => `${old ? 'Added to' : 'Created'} ${file}`),
        steps.length === 0 && 'Everything is set up already; nothing was changed.',
        check === undefined
          ? `No check was found. Set "check" in ${CONFIG_FILE}, or run \`baton init --check COMMAND\`.`
          : `The check is \`${check}\`. To change it, edit ${CONFIG_FILE}.`,
        existing !== undefined &&
          options.check !== undefined &&
          options.check !== existing &&
          '--check was not applied, since init overwrites nothing.',
        !project.repo && project.withoutGit,
        steps.some(({ role }) => role === 'features') &&
          'Next, have your agent expand the goal into features: `baton init --prompt "YOUR GOAL"` prints a prompt for that.',
      ]);
    });
}

async function confirm(detected: string | undefined, json: boolean | undefined): Promise<string | undefined> {
  if (json || !process.stdin.isTTY || !process.stdout.isTTY) return detected;
  const terminal = createInterface({ input: process.stdin, output: process.stdout });
  try {
    return (
      (
        await terminal.question(
          `Check command${detected === undefined ? ' (Enter for none)' : ` (Enter for ${detected})`}: `,
        )
      ).trim() || detected
    );
  } finally {
    terminal.close();
  }
}
