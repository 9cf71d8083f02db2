// Tells, without running git, whether a status has gone stale for any reason but an edit to the code.
import path from 'node:path';
import { CONFIG_FILE, LOCAL_CONFIG_FILE } from '../base/config';
import { recordFile } from '../evidence/guard/record';
import { excludeFile } from '../git/exclude';
import { headInputs } from '../git/status';
import { storeOf } from '../git/store';
import { recordRef } from '../git/version-record';
import { journalFile } from '../journal/journal';
import { ADR_FOLDERS, ADR_POINTER } from '../notes/decisions/adr';
import { SPEC_KIT_STATE, TASKMASTER_FILE, TASKMASTER_STATE } from '../notes/features/other-tools';
import { allowancesFolder } from '../work/polling';
import type { Status } from './status';

/** A folder's time changes when a file appears in it or leaves it. */
export function inputsOf({ project, sources, searched, git, work }: Status): string[] {
  const { root, repo } = project;
  const files = Object.values(sources).flatMap(({ file, others }) => [file ?? '', ...others]);
  const local = [
    ...searched,
    ...ADR_FOLDERS,
    'specs',
    CONFIG_FILE,
    LOCAL_CONFIG_FILE,
    ADR_POINTER,
    TASKMASTER_FILE,
    TASKMASTER_STATE,
    SPEC_KIT_STATE,
    ...files,
    ...work.deliverables.map((deliverable) => deliverable.path),
  ].map((name) => path.resolve(root, name));
  const own = repo ? headInputs(repo) : [];
  const refs = (gitDir: string, name: string): string[] =>
    [name, 'packed-refs', 'reftable'].map((file) => path.join(gitDir, file));
  const shared = repo
    ? [
        ...refs(repo.commonDir, `refs/heads/${git?.branch ?? ''}`),
        ...refs(storeOf(repo), `refs/baton/${repo.worktree}/snapshots`),
        ...refs(storeOf(repo), recordRef(repo, 'accepted')),
        excludeFile(repo),
        recordFile(repo),
      ]
    : [];
  return [...new Set([...local, ...own, ...shared, journalFile(project), allowancesFolder(project)])];
}
