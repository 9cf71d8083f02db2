// Writes a feature's status and command to the list: after a receipt, or when a person changes the command.
import { constants } from 'node:fs';
import { access, stat } from 'node:fs/promises';
import path from 'node:path';
import { BatonError } from '../base/errors';
import { findKeys } from '../base/keys';
import { msg, sentences, type Text } from '../base/message';
import { maskSecrets, maskTokens } from '../base/secrets';
import { withoutColour } from '../base/text';
import { mayWrite, type Project } from '../git/project';
import type { ReceiptRecord } from '../journal/evidence-records';
import { readJournal } from '../journal/journal';
import { readStateFiles, type StateFiles } from '../notes/state-files';
import { markFeature, recordCommands } from '../notes/write';
import { approveCommand } from './guard/record';
import { pinCommand } from './guard/start';
import { judgeFeatures, type JudgedFeature } from './receipts';

const NOT_SAVED = msg`The command cannot be saved in the list, so it is remembered on this machine only.`;
const HAS_SECRET = msg`The command contains a secret, so it is remembered on this machine only. Make it read the secret from the environment.`;
const TESTS_NOTHING = msg`The command is not saved in the list until it runs a test, so you can still use a different one.`;

/** On a command line, what follows such a flag is the secret, even if it is a plain word. */
const SECRET_FLAG =
  /\s--(?!no-|with|max-)(?:[a-z]+-)*(?:pass(?:word|wd|phrase)|secret|token|(?:api|access|secret)-?key)[= ]['"]?(?![$`-])[^\s'"&|;<>]{4}/i;

export interface ListUpdate {
  /** Why the status in the list was not updated. */
  unmarked?: Text;
  /** Why a new command is not in the list. */
  unlisted?: Text;
  /** How many commands were written to the list. */
  listed: number;
}

export async function updateList(
  project: Project,
  { key, id, command: known }: JudgedFeature,
  { outcome, command, byHand }: ReceiptRecord,
  noTestRan: boolean,
): Promise<ListUpdate> {
  const state = await readStateFiles(project);
  const features = judgeFeatures(state.features?.items ?? [], await readJournal(project), null);
  const now = features.find((feature) => feature.key === key);
  if (!now) {
    return { listed: 0, unmarked: msg`Feature ${id} was reworded or removed meanwhile, so the list was not changed.` };
  }
  const passes = outcome !== 'failed';
  const obstacle = await whyUnwritable(project, state);
  const isNew = !byHand && now.verify === null && command !== known;
  if (obstacle !== undefined) {
    return {
      listed: 0,
      unmarked: now.marked === passes ? undefined : sentences(obstacle, msg`Set the status there.`),
      unlisted: isNew ? NOT_SAVED : undefined,
    };
  }

  // Version 0.1.0 kept commands in the journal. They move to the list now that it is being written anyway.
  const isOld = ({ receipt }: JudgedFeature): boolean => receipt !== undefined && receipt.branch === undefined;
  const commands = features.flatMap((feature) =>
    feature.verify === null &&
    feature.command !== null &&
    // A mistyped test name runs no test. Once the command is in the list, only a person can correct it.
    (feature === now ? !noTestRan : isOld(feature)) &&
    !containsSecret(feature.command)
      ? { feature, command: feature.command }
      : [],
  );
  if (now.marked !== passes) await markFeature(project, now, passes);
  const left = commands.length > 0 ? await recordCommands(project, commands) : [];
  const listed = commands.filter(({ feature }) => !left.includes(feature));
  for (const one of listed) await pinCommand(project, one.feature, one.command);
  if (!isNew) return { listed: listed.length };
  if (containsSecret(command ?? '')) return { listed: listed.length, unlisted: HAS_SECRET };
  return { listed: listed.length, unlisted: noTestRan ? TESTS_NOTHING : left.includes(now) ? NOT_SAVED : undefined };
}

/** Undefined if Baton may write the list. */
async function whyUnwritable(project: Project, { sources }: StateFiles): Promise<Text | undefined> {
  const { file = '', owner } = sources.features;
  if (owner) return msg`${file} belongs to ${owner}.`;
  const isWritable = (await mayWrite(project, file)) && (await canWrite(path.resolve(project.root, file)));
  return isWritable ? undefined : msg`${file} is read-only for Baton.`;
}

/** Also checks the mode, because `access` always succeeds for root. */
async function canWrite(file: string): Promise<boolean> {
  try {
    await access(file, constants.W_OK);
    return ((await stat(file)).mode & 0o222) !== 0;
  } catch {
    return false;
  }
}

/** A command that reads its secret from a variable does not contain it. */
export function containsSecret(command: string): boolean {
  const literal = withoutColour(command).replace(/\$\{?[A-Z_]\w*\}?|%[A-Z_]\w*%/g, 'x');
  return (
    SECRET_FLAG.test(literal) ||
    maskSecrets(literal) !== literal ||
    maskTokens(literal) !== literal ||
    findKeys(command).length > 0
  );
}

export const SECRET_IN_COMMAND = msg`This would put a secret into the list. Make the command read it from the environment.`;

/** Returns the updated feature. A first command that cannot be saved in the list is remembered after it runs. */
export async function changeCommand(project: Project, feature: JudgedFeature, command: string): Promise<JudgedFeature> {
  if (command === feature.verify) return feature;
  const obstacle = await whyUnwritable(project, await readStateFiles(project));
  if (feature.verify === null && (obstacle !== undefined || containsSecret(command))) return feature;
  if (obstacle !== undefined) throw new BatonError('usage', sentences(obstacle, msg`Change the command there.`));
  if (containsSecret(command)) throw new BatonError('usage', SECRET_IN_COMMAND);
  const left = await recordCommands(project, [{ feature, command }]);
  if (left.length > 0) return feature;
  await approveCommand(project, feature, command);
  return { ...feature, verify: command, command };
}
