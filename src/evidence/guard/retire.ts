// Retires features. Anyone can propose a retirement, but the list changes only when a person accepts it.
import { BatonError } from '../../base/errors';
import { msg, type Text } from '../../base/message';
import { maskTokens } from '../../base/secrets';
import { oneLine } from '../../base/text';
import { requireRepository, requireWritableData, type Project } from '../../git/project';
import { setPasses } from '../../notes/features/edit';
import { setAsideAs } from '../../notes/features/feature';
import { findProperty, type FeatureEntry } from '../../notes/features/read';
import { readStateFiles } from '../../notes/state-files';
import { editStateFile, writableFile } from '../../notes/write';
import { featureNamed, listFeatures } from '../verify';
import { proposedIn, readGuard } from './guard';
import { withMember } from './originals';
import { editGuardRecord, type Retirement } from './record';
import { parseVersion } from './version';

export async function proposeRetirement(
  project: Project,
  name: string,
  why: string,
  status: Retirement['status'] = 'superseded',
): Promise<Retirement> {
  if (!why.trim()) throw new BatonError('usage', msg`The reason is empty. Say why the feature should be retired.`);
  const repo = requireRepository(project);
  const feature = featureNamed(await listFeatures(project), name);
  writableFile(await readStateFiles(project), 'features');
  await requireWritableData(project);
  const proposal = { feature: feature.id, title: feature.title, status, why: oneLine(maskTokens(why)) };
  const guarded = await readGuard(project, await readStateFiles(project));
  const isByHand = guarded?.changes.some(
    ({ violation, now }) => violation.kind === 'set-aside' && now?.id === feature.id,
  );
  if (setAsideAs(feature) === status && !isByHand) {
    throw new BatonError('usage', msg`Feature ${feature.id} is already ${describeStatus(status)}.`);
  }
  await editGuardRecord(repo, (record) => {
    record.retirements = [
      ...record.retirements.filter((other) => !proposedIn([feature], other) || other.feature !== feature.id),
      proposal,
    ];
  });
  return proposal;
}

/** Returns whether there was such a proposal. */
export async function withdrawRetirement(project: Project, name: string): Promise<boolean> {
  const features = await listFeatures(project);
  let found = false;
  await editGuardRecord(requireRepository(project), (record) => {
    const kept = record.retirements.filter((proposal) => proposedIn(features, proposal)?.id !== name);
    found = kept.length < record.retirements.length;
    record.retirements = kept;
  });
  return found;
}

export function describeProposal({ feature, status }: Retirement): Text {
  return msg`Proposed to set feature ${feature} aside as ${describeStatus(status)}. It stays in the list until the user accepts, in the editor or with \`baton guard --accept\`.`;
}

function describeStatus(status: Retirement['status']): Text {
  return { superseded: msg`superseded`, blocked: msg`blocked` }[status];
}

/** Marks the features as retired and runs `work`, which records the acceptance. Undoes the edit if `work` fails. */
export async function withRetired<T>(
  project: Project,
  proposals: readonly Retirement[],
  work: () => Promise<T>,
): Promise<T> {
  if (proposals.length === 0) return work();
  let before = '';
  const after = await editStateFile(project, 'features', (text, file) =>
    proposals.reduce((edited, proposal) => retire(file, edited, proposal), (before = text)),
  );
  try {
    return await work();
  } catch (error) {
    await editStateFile(project, 'features', (text) => (text === after.text ? before : text));
    throw error;
  }
}

function retire(file: string, text: string, proposal: Retirement): string {
  const edits: ((source: string, entry: FeatureEntry) => string)[] = [
    (source, entry) => setPasses(file, source, entry, false),
    (source, entry) =>
      withMember(source, entry, findProperty(entry.node, ['status', 'state'])?.[0] ?? 'status', proposal.status),
    (source, entry) => withMember(source, entry, 'retired_because', proposal.why),
  ];
  return edits.reduce((source, edit) => {
    const entry = proposedIn(parseVersion(file, source).items, proposal);
    return entry ? edit(source, entry) : source;
  }, text);
}
