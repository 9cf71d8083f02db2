// All the work that waits, at one moment.
import type { Project } from '../git/project';
import { readJournal, type Journal } from '../journal/journal';
import { actionsOf, type Action } from './actions/action';
import { listDeliverables, type Deliverable } from './deliverables';
import { listMatters, type Matter } from './matters';
import { isPolled } from './polling';

export interface Work {
  /** These three are open, and oldest first. */
  questions: Matter[];
  waits: (Matter & { polled: boolean })[];
  blocks: Matter[];
  /** What was closed lately enough for a session not to know of it yet, newest first. */
  closed: Matter[];
  /** All that are not settled, then the latest of the others. */
  actions: Action[];
  deliverables: Deliverable[];
}

export async function readWork(project: Project, journal: Journal | undefined): Promise<Work> {
  const matters = listMatters(journal);
  const open = (kind: Matter['kind']): Matter[] =>
    matters.filter((matter) => matter.kind === kind && !matter.closed).reverse();
  const since = newsSince(journal);
  return {
    questions: open('question'),
    waits: open('wait').map((wait) => ({ ...wait, polled: isPolled(project, wait) })),
    blocks: open('block'),
    closed: matters.filter(
      ({ closed, isApproval, time }) => closed && closed.by !== 'agent' && !isApproval && time > since,
    ),
    actions: await actionsOf(project, journal?.all('action') ?? [], async () =>
      (await readJournal(project)).all('action'),
    ),
    deliverables: await listDeliverables(project, journal),
  };
}

/** The session that was running when an answer came may never have seen it. So it is news until the next has handed off too. */
export function newsSince(journal: Journal | undefined): string {
  return journal?.all('handoff')[1]?.time ?? '';
}

/** How many things only the user can move on. */
export function countNeeds({ questions, blocks, waits, actions }: Work): number {
  return [questions, blocks, waits.filter(needsAllowing), actions.filter(needsPerson)].flat().length;
}

export function needsAllowing({ until, polled }: Work['waits'][number]): boolean {
  return until !== null && !polled;
}

export function needsPerson({ state }: Action): boolean {
  return state === 'awaiting-approval' || state === 'unconfirmed';
}

export function isEmpty(work: Work): boolean {
  return Object.values(work).flat().length === 0;
}
