// Setting a feature aside: anyone proposes it, and the list changes only when a person accepts.
import { BatonError } from '../../base/errors';
import { maskTokens } from '../../base/secrets';
import { oneLine } from '../../base/text';
import { requireRepository, requireWritableData, type Project } from '../../git/project';
import { setPasses } from '../../notes/features/edit';
import { setAsideAs } from '../../notes/features/feature';
import { member, type Entry } from '../../notes/features/read';
import { readStateFiles } from '../../notes/state-files';
import { editStateFile, writableFile } from '../../notes/write';
import { featureNamed, listFeatures } from '../verify';
import { withMember } from './first-forms';
import { proposedIn, readGuard } from './guard';
import { editGuardRecord, type Retirement } from './record';
import { parseVersion } from './version';

export async function proposeRetirement(
  project: Project,
  name: string,
  why: string,
  status: Retirement['status'] = 'superseded',
): Promise<Retirement> {
  if (!why.trim()) throw new BatonError('usage', 'The reason is empty. Say why the feature should be retired.');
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
    throw new BatonError('usage', `Feature ${feature.id} is ${status} already.`);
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

export function describeProposal({ feature, status }: Retirement): string {
  return `Proposed to set feature ${feature} aside as ${status}. It stays in the list until the user accepts, in the editor or with \`baton guard --accept\`.`;
}

/** Marks the features for `work`, which records the acceptance. If that fails, the marks are taken out again. */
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
  const edits: ((source: string, entry: Entry) => string)[] = [
    (source, entry) => setPasses(file, source, entry, false),
    (source, entry) =>
      withMember(source, entry, member(entry.node, ['status', 'state'])?.[0] ?? 'status', proposal.status),
    (source, entry) => withMember(source, entry, 'retired_because', proposal.why),
  ];
  return edits.reduce((source, edit) => {
    const entry = proposedIn(parseVersion(file, source).items, proposal);
    return entry ? edit(source, entry) : source;
  }, text);
}
