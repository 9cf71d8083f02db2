// Brings the feature list into line with a receipt: the pass, and the command, which travels with the list by git.
import { access, constants, stat } from 'node:fs/promises';
import path from 'node:path';
import { findKeys } from '../base/keys';
import { maskSecrets, maskTokens } from '../base/secrets';
import { mayWrite, type Project } from '../git/project';
import { readJournal } from '../journal/journal';
import type { ReceiptRecord } from '../journal/receipt-records';
import { readStateFiles, type StateFiles } from '../notes/state-files';
import { markFeature, recordCommands } from '../notes/write';
import { pinCommand } from './guard/pin';
import { judgeFeatures, type JudgedFeature } from './receipts';

const NO_PLACE = 'The list cannot take the command, so it is remembered on this machine only.';
const HAS_SECRET =
  'The command holds a secret, so it is remembered on this machine only. Have it read the secret from the environment.';

const TESTS_NOTHING = 'The command is not saved in the list until it runs a test, so another can still be given.';
/** On a command line, what follows such a flag is the secret, even if it is a plain word. */
const SECRET_FLAG =
  /\s--(?!no-|with|max-)(?:[a-z]+-)*(?:pass(?:word|wd|phrase)|secret|token|(?:api|access|secret)-?key)[= ]['"]?(?![$`-])[^\s'"&|;<>]{4}/i;

export interface ListUpdate {
  /** Why the list was not brought into line with the receipt. */
  unmarked?: string;
  /** Why a new command is not in the list. */
  unlisted?: string;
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
    return { listed: 0, unmarked: `Feature ${id} was reworded or removed meanwhile, so the list was left as it is.` };
  }
  const passes = outcome !== 'failed';
  const obstacle = await whyUnwritable(project, state);
  const isNew = !byHand && now.verify === null && command !== known;
  if (obstacle !== undefined) {
    return {
      listed: 0,
      unmarked: now.marked === passes ? undefined : `${obstacle}, so set the status there.`,
      unlisted: isNew ? NO_PLACE : undefined,
    };
  }

  // Version 0.1.0 kept commands in the journal. They move to the list now that it is being written anyway.
  const isOld = ({ receipt }: JudgedFeature): boolean => receipt !== undefined && receipt.branch === undefined;
  const commands = features.flatMap((feature) =>
    feature.verify === null &&
    feature.command !== null &&
    // A mistyped name finds no test, and once in the list only a person could correct it.
    (feature === now ? !noTestRan : isOld(feature)) &&
    !holdsSecret(feature.command)
      ? { feature, command: feature.command }
      : [],
  );
  if (now.marked !== passes) await markFeature(project, now, passes);
  const left = commands.length > 0 ? await recordCommands(project, commands) : [];
  const unlisted = holdsSecret(command ?? '')
    ? HAS_SECRET
    : noTestRan
      ? TESTS_NOTHING
      : left.includes(now)
        ? NO_PLACE
        : undefined;
  const listed = commands.filter(({ feature }) => !left.includes(feature));
  for (const one of listed) await pinCommand(project, one.feature, one.command);
  return { listed: listed.length, unlisted: isNew ? unlisted : undefined };
}

/** The start of a sentence. Undefined if Baton may write the list. */
export async function whyUnwritable(project: Project, { sources }: StateFiles): Promise<string | undefined> {
  const { file = '', owner } = sources.features;
  if (owner) return `${file} belongs to ${owner}`;
  const isWritable = (await mayWrite(project, file)) && (await canWrite(path.resolve(project.root, file)));
  return isWritable ? undefined : `${file} is read-only for Baton`;
}

/** The mode counts even for root, whom nothing stops. */
async function canWrite(file: string): Promise<boolean> {
  try {
    await access(file, constants.W_OK);
    return ((await stat(file)).mode & 0o222) !== 0;
  } catch {
    return false;
  }
}

/** One that reads it from a variable holds none. */
export function holdsSecret(command: string): boolean {
  const literal = command.replace(/\$\{?[A-Z_]\w*\}?|%[A-Z_]\w*%/g, 'x');
  return (
    SECRET_FLAG.test(literal) ||
    maskSecrets(literal) !== literal ||
    maskTokens(literal) !== literal ||
    findKeys(command).length > 0
  );
}
