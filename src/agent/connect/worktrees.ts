// A connection belongs to the repository. Its files are hidden from git, so a new worktree lacks them, and gets them as
// soon as Baton runs in any worktree.
import path from 'node:path';
import type { Connector } from '../../adapters/connector';
import { CONNECTORS } from '../../adapters/registry';
import { BatonError, collectProblem, isReadOnly } from '../../base/errors';
import { withLock } from '../../base/lock';
import { createdAt, isMainCheckout, otherCheckouts, rootOf } from '../../git/checkouts';
import { canExclude, dropLeftExclusions, excludedNames } from '../../git/exclude';
import { removeMergeDriver } from '../../git/merge-driver';
import { hasWritableData, openProject, requireWritableData, type Project } from '../../git/project';
import type { Repository } from '../../git/repository';
import { addMergeDriver } from '../../notes/merge/merged-files';
import { readGrant, type Grant } from './grant';
import {
  applyPlan,
  isChange,
  planConnect,
  planDisconnect,
  type ConnectOptions,
  type ConnectPlan,
  type FileStep,
} from './plan';

/** The plan for the project's own checkout, with those for the other worktrees. */
export interface RepositoryPlan extends ConnectPlan {
  others: { project: Project; plan: ConnectPlan }[];
  /** The worktrees in which a disconnected agent stays connected. */
  staysIn: string[];
}

export async function planConnectEverywhere(
  project: Project,
  connector: Connector,
  options?: ConnectOptions,
): Promise<RepositoryPlan> {
  const plan = await planConnect(project, connector, options);
  const hidden = plan.steps.filter(({ excluded }) => excluded).map(({ file }) => file);
  const needed = plan.connector.files.filter(({ isReadFromMain }) => isReadFromMain).map(({ name }) => name);
  const neededIn = (repo: Repository | undefined): string[] => (repo && isMainCheckout(repo) ? needed : []);
  const checkouts = await readCheckouts(otherCheckouts(project.repo));
  const wanted = checkouts.filter(
    (checkout) => !hasDeclined(checkout, connector) || neededIn(checkout.repo).length > 0,
  );
  const others = await forCheckouts(wanted, (other) =>
    planInherited(other, connector, plan.grant, hidden, neededIn(other.repo)),
  );
  return { ...plan, others, staysIn: [] };
}

/** Turns a connected agent's relay on or off. Unlike Connect, it allows no new command and writes only what the relay needs. */
export async function planRelaySwitch(project: Project, connector: Connector, relay: boolean): Promise<RepositoryPlan> {
  const { needs = [], files = [] } = connector.relay ?? {};
  const names = [...needs, ...files.map(({ name }) => name)];
  const narrow = async (where: Project, plan: ConnectPlan): Promise<ConnectPlan> => {
    const before = await readGrant(where);
    const steps = plan.steps.filter(({ file }) => names.includes(file));
    const added = Object.fromEntries(Object.entries(plan.grant.added).filter(([file]) => names.includes(file)));
    const grant = { ...before, relay: plan.grant.relay, added: { ...before.added, ...added } };
    return { ...plan, steps, grant, newlyAllowed: [] };
  };
  const plan = await planConnectEverywhere(project, connector, { relay });
  const others = await Promise.all(
    plan.others.map(async (other) => ({ ...other, plan: await narrow(other.project, other.plan) })),
  );
  return {
    ...plan,
    ...(await narrow(project, plan)),
    others: others.filter((other) => connector.id in other.plan.grant.connected),
  };
}

/**
 * Disconnects the worktrees that have inherited the agent too, and removes only what Connect has written there. If the
 * user has connected it in another worktree as well, only this one is disconnected, unless that one reads its hooks here.
 */
export async function planDisconnectEverywhere(project: Project, connector: Connector): Promise<RepositoryPlan> {
  const plan = await planDisconnect(project, connector);
  const { repo: here } = project;
  const checkouts = await readCheckouts(otherCheckouts(here));
  const staysIn = checkouts.filter(
    (checkout) => isConnected(checkout, connector) && !checkout.grant.inherited.includes(connector.id),
  );
  const servesAll = here && isMainCheckout(here) && connector.files.some(({ isReadFromMain }) => isReadFromMain);
  if (staysIn.length > 0 && !servesAll) {
    plan.grant.declined[connector.id] = new Date().toISOString();
    return { ...plan, others: [], staysIn: staysIn.map(({ repo }) => rootOf(repo)) };
  }
  // A worktree has no record after it was moved, or after `prune --all`.
  const hidden = here ? excludedNames(here, 'connection') : [];
  const others = await forCheckouts(checkouts, async (other, { added }) => {
    const own = await planDisconnect(other, connector);
    const steps: FileStep[] = [];
    for (const step of own.steps) {
      const isHidden = hidden.includes(step.file) && other.repo && (await canExclude(other.repo, step.file));
      if (step.file in added || isHidden) steps.push(step);
    }
    return { ...own, steps };
  });
  return { ...plan, others, staysIn: [] };
}

export async function applyEverywhere(project: Project, plan: RepositoryPlan): Promise<void> {
  await requireWritableData(project);
  await withLock(lockOf(project), async () => {
    await applyPlan(project, plan);
    for (const other of plan.others) await applyPlan(other.project, other.plan);
  });
  const { repo } = project;
  if (plan.connector.id in plan.grant.connected) return addMergeDriver(project);
  if (!repo) return;
  const others = otherCheckouts(repo);
  const checkouts = await readCheckouts([repo, ...others]);
  const isInUse = checkouts.some((checkout) => CONNECTORS.some((connector) => isConnected(checkout, connector)));
  if (!isInUse) await removeMergeDriver(repo, repo.prefix);
  for (const { file } of plan.staysIn.length === 0 ? plan.steps : []) await dropLeftExclusions(repo, others, file);
}

interface Checkout {
  repo: Repository;
  grant: Grant;
}

/** The oldest first. */
async function readCheckouts(repos: readonly Repository[]): Promise<Checkout[]> {
  const read = repos.map(async (repo) => {
    const grant = await collectProblem([], () => readGrant({ root: rootOf(repo) }));
    return grant ? { repo, grant } : [];
  });
  return (await Promise.all(read)).flat().sort((a, b) => createdAt(a.repo) - createdAt(b.repo));
}

/** A record that is older than the worktree is from an earlier worktree in the same folder. */
function isRecorded(repo: Repository | undefined, time = ''): boolean {
  return Date.parse(time) >= Math.floor(repo ? createdAt(repo) : 0);
}

function isConnected({ repo, grant }: Checkout, { id }: Connector): boolean {
  return isRecorded(repo, grant.connected[id]);
}

function hasDeclined({ repo, grant }: Checkout, { id }: Connector): boolean {
  return isRecorded(repo, grant.declined[id]);
}

function lockOf({ dataDir }: Project): string {
  return path.join(dataDir, 'connect.lock');
}

async function forCheckouts(
  checkouts: readonly Checkout[],
  planFor: (other: Project, grant: Grant) => Promise<ConnectPlan>,
): Promise<RepositoryPlan['others']> {
  const plans: RepositoryPlan['others'] = [];
  for (const { repo, grant } of checkouts) {
    try {
      const other = await openProject(rootOf(repo));
      plans.push({ project: other, plan: await planFor(other, grant) });
    } catch (error) {
      // A damaged file in one worktree must not stop the rest. `baton doctor` there reports it.
      if (!(error instanceof BatonError)) throw error;
    }
  }
  return plans;
}

/**
 * Writes only the files that are `hidden` from git already, so that no worktree gets a change to commit, and those that
 * are `needed` whatever git sees. It allows what the user has allowed, never that worktree's own commands.
 */
async function planInherited(
  project: Project,
  connector: Connector,
  source: Grant,
  hidden: readonly string[],
  needed: readonly string[] = [],
): Promise<ConnectPlan> {
  const relay = source.relay.includes(connector.id);
  const [before, plan] = await Promise.all([readGrant(project), planConnect(project, connector, { relay })]);
  const isInherited = ({ file, excluded }: FileStep): boolean => excluded && hidden.includes(file);
  const steps = plan.steps.filter((step) => isInherited(step) || needed.includes(step.file));
  // Entries that are there already have lost their record. Without one, Disconnect removes all that look like Baton's.
  const recorded = steps.filter((step) => isChange(step) || step.file in before.added);
  const added = Object.fromEntries(recorded.map(({ file }) => [file, plan.grant.added[file] ?? []]));
  const { id } = connector;
  const wasConnected = isRecorded(project.repo, before.connected[id]);
  const isInUse = Object.values(before.connected).some((time) => isRecorded(project.repo, time));
  const grant = {
    ...before,
    connected: {
      ...before.connected,
      ...((!wasConnected || steps.some(isChange)) && { [id]: new Date().toISOString() }),
    },
    inherited: [...new Set([...before.inherited, ...(wasConnected ? [] : [id])])],
    declined: plan.grant.declined,
    relay: plan.grant.relay,
    allowed: [...new Set([...(isInUse ? before.allowed : []), ...source.allowed])],
    added: { ...before.added, ...added },
  };
  // All worktrees share the exclusions, and a removed worktree would leave its own behind.
  const isOwnExclusion = (step: FileStep): boolean =>
    step.excluded && (!isInherited(step) || step.file in before.added);
  return { ...plan, grant, steps: steps.map((step) => ({ ...step, excluded: isOwnExclusion(step) })) };
}

/** Connects every worktree that lacks an agent which another has. It does nothing in an agent's sandbox. */
export async function connectNewWorktrees(project: Project): Promise<void> {
  const { repo } = project;
  if (!repo || (await findUnconnected(repo)).length === 0 || !(await hasWritableData(project))) return;
  await withLock(lockOf(project), async () => {
    for (const { root, connector, source } of await findUnconnected(repo)) {
      try {
        const other = await openProject(root);
        await applyPlan(other, await planInherited(other, connector, source, excludedNames(repo, 'connection')));
      } catch (error) {
        if (!(error instanceof BatonError) && !isReadOnly(error)) throw error;
      }
    }
  });
}

async function findUnconnected(own: Repository): Promise<{ root: string; connector: Connector; source: Grant }[]> {
  const others = otherCheckouts(own);
  if (others.length === 0) return [];
  const checkouts = await readCheckouts([own, ...others]);
  return CONNECTORS.flatMap((connector) => {
    const source = checkouts.find((checkout) => isConnected(checkout, connector))?.grant;
    const lacking = checkouts.filter(
      (checkout) => !isConnected(checkout, connector) && !hasDeclined(checkout, connector),
    );
    return source ? lacking.map(({ repo }) => ({ root: rootOf(repo), connector, source })) : [];
  });
}
