// The decisions of a draft, which join the log when the handoff is completed.
import { BatonError } from '../../base/errors';
import type { Project } from '../../git/project';
import type { NewDecision } from '../../notes/decisions/append';
import { matchKey, plainText } from '../../notes/outline/inline';
import { fileFor, readStateFiles, type StateFiles } from '../../notes/state-files';
import { decisionHome, recordDecision, writableFile } from '../../notes/write';

export interface DraftedDecisions {
  file: string;
  items: NewDecision[];
}

/** Those whose title is new to the log, each once. */
export function unrecorded(state: StateFiles, decisions: readonly NewDecision[]): DraftedDecisions {
  const keyOf = ({ title }: { title: string }): string => matchKey(plainText(title));
  const known = new Set(state.decisions?.items.map(keyOf));
  const home = decisionHome(state);
  return {
    file: fileFor(state, home),
    items: decisions.filter((decision) => decision.title !== '' && known.size < known.add(keyOf(decision)).size),
  };
}

/** Not if the log is damaged, or is an ADR tool's. */
export function canRecord(state: StateFiles): boolean {
  try {
    writableFile(state, decisionHome(state));
    return true;
  } catch (error) {
    if (error instanceof BatonError) return false;
    throw error;
  }
}

/** Returns the files to commit. The log may have gained some of the decisions since they were drafted. */
export async function recordDrafted(project: Project, decisions: readonly NewDecision[] = []): Promise<string[]> {
  if (decisions.length === 0) return [];
  const { file, items } = unrecorded(await readStateFiles(project), decisions);
  for (const decision of items) await recordDecision(project, decision);
  return [file];
}
