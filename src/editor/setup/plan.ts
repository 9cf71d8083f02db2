// What Set Up writes and allows for a set of choices. It is Initialize followed by Connect.
import { isDeepStrictEqual } from 'node:util';
import type { Connector } from '../../adapters/connector';
import { isChange, relayObstacle, untouchableFiles } from '../../agent/connect/plan';
import { planConnectEverywhere, type RepositoryPlan } from '../../agent/connect/worktrees';
import type { Text } from '../../base/message';
import { settingsFile, type Project } from '../../git/project';
import { planInit, type InitOptions } from '../../init/init';
import type { InitStep } from '../../init/setup-files';
import { readStateFiles } from '../../notes/state-files';
import type { TemplateLanguage } from '../../notes/templates';
import { notesToOffer } from '../../notes/write';

export interface SetupChoices {
  connector: Connector | undefined;
  isPrivate: boolean;
  check: string | undefined;
  relay: boolean;
  language: TemplateLanguage;
  /** Where to write, in a project whose notes have a name that is not Baton's. */
  notes: string | undefined;
}

export interface SetupPlan {
  choices: SetupChoices;
  options: InitOptions;
  init: InitStep[];
  connect: RepositoryPlan | undefined;
  /** The files that Connect writes. */
  agentFiles: string[];
  /** Why the chosen agent cannot relay. */
  relayObstacle: Text | undefined;
}

/** Writes nothing. */
export async function planSetup(opened: Project, choices: SetupChoices): Promise<SetupPlan> {
  const { connector, language } = choices;
  const isPrivate = opened.isPrivate || choices.isPrivate;
  const check = opened.config.check ?? choices.check;
  // The project as it will be once it is initialized.
  const project = { ...opened, isPrivate, config: { ...opened.config, check } };
  const hasChoice = (await notesToOffer(project, await readStateFiles(project))) !== undefined;
  const options = { check, language, isPrivate, notes: hasChoice ? choices.notes : undefined };
  const init = await planInit(opened, options);
  if (!connector) return { choices, options, init, connect: undefined, agentFiles: [], relayObstacle: undefined };

  const obstacle = relayObstacle(connector, await untouchableFiles(project, connector));
  const connect = await planConnectEverywhere(project, connector, { relay: choices.relay && !obstacle });
  // Connect plans an import only once the routine exists.
  const imports = connect.connector.files
    .filter(({ name, isImport }) => isImport && !connect.untouched.includes(name))
    .filter(() => init.some(({ role }) => role === 'routine'))
    .map(({ name }) => name);
  // Initialize may choose another config file, which Connect then writes to as well.
  const replaced = init.some(({ role }) => role === 'config') ? await settingsFile(project) : undefined;
  const written = connect.steps.filter((step) => isChange(step) && step.file !== replaced).map(({ file }) => file);
  const agentFiles = [...new Set([...written, ...imports])];
  return { choices, options, init, connect, agentFiles, relayObstacle: obstacle };
}

export function filesIn({ init, agentFiles }: SetupPlan): string[] {
  return [...new Set([...init.map(({ file }) => file), ...agentFiles])];
}

/** Whether `plan` writes no other file, and allows no other command, than the user has seen in `shown`. */
export function staysWithin(shown: SetupPlan, plan: RepositoryPlan): boolean {
  const files = filesIn(shown);
  return (
    plan.steps.filter(isChange).every(({ file }) => files.includes(file)) &&
    isDeepStrictEqual(plan.grant.allowed, shown.connect?.grant.allowed)
  );
}
