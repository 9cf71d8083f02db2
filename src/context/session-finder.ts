// Finds the sessions of a folder, and follows their transcripts incrementally.
import path from 'node:path';
import type { Agent, AgentHomes } from '../adapters/agent';
import { statOf, textOf } from '../adapters/common/files';
import { agentById, agentNames, AGENTS, homeOf } from '../adapters/registry';
import type { SearchScope } from '../adapters/sessions';
import { DAY_MS } from '../base/duration';
import { BatonError, hasCode, ifExists, isReadOnly } from '../base/errors';
import { msg } from '../base/message';
import { foldersUp, isInside, relativeName, resolveLinks } from '../base/paths';
import type { MeterCache } from './meter-cache';
import { describeSession, type Session } from './session';
import { Transcript } from './transcript';
import type { MeterOptions } from './window';

export const FOLLOWED = 20;
const SWEEP_MS = 60_000;
const LIVE_DESCRIPTION_MS = 2000;

export class SessionFinder {
  private readonly ours = new Map<string, Transcript>();
  /** Files that turned out to be another project's or a subagent's. */
  private readonly foreign = new Set<string>();
  private followed: Transcript[] = [];
  private readonly described = new WeakMap<Transcript, { stamp: string; session: Session }>();
  private sweptAt = 0;
  /** The files that have been seen in each agent's folder. */
  private readonly listed = new Map<string, Set<string>>();
  /** When each agent's folder was last listed. */
  private readonly listedAt = new Map<string, number>();

  /** `root` is a real path. Only its `most` newest sessions are followed. */
  constructor(
    private readonly root: string,
    private readonly most = FOLLOWED,
    private readonly cache?: MeterCache,
  ) {}

  /**
   * This folder's sessions, most recently active first. Each call reads what was appended to followed transcripts and
   * looks for new files. Once a minute it also checks the older transcripts, which may have been resumed.
   */
  async sessions(options: MeterOptions = {}): Promise<Session[]> {
    const sweep = Date.now() - this.sweptAt > SWEEP_MS;
    if (sweep) this.sweptAt = Date.now();
    const found = await Promise.all(AGENTS.map((agent) => this.discover(agent, options.homes, sweep)));
    const candidates = [...new Set([...this.followed, ...found.flat()])];
    const present = await Promise.all(candidates.map((transcript) => unlessUnreadable(transcript.refresh())));
    candidates.forEach(({ file }, index) => present[index] || this.ours.delete(file));
    this.followed = candidates
      .filter((transcript, index) => present[index] && !this.isSuperseded(transcript))
      .sort((a, b) => b.activeAt - a.activeAt)
      .slice(0, this.most);
    const begun = this.followed.filter(({ reading }) => reading.activeAt !== 0);
    return Promise.all(begun.map((transcript) => this.describe(transcript, options)));
  }

  /** A session may have several files, such as a usage report beside its transcript, or a copy from before a move. */
  private isSuperseded({ agent, identity, file, activeAt }: Transcript): boolean {
    return [...this.ours.values()].some((other) => {
      if (other.identity.id !== identity.id) return false;
      if (identity.isFallback || other.identity.isFallback) return !other.identity.isFallback;
      const byName = agent.sessions.continuesInNewFile || other.activeAt === activeAt;
      return other.agent === agent && (byName ? other.file > file : other.activeAt > activeAt);
    });
  }

  /** `describeSession` reads the agent's settings files, so its result is cached while the transcript is unchanged. */
  private async describe(transcript: Transcript, options: MeterOptions): Promise<Session> {
    const last = this.described.get(transcript);
    const period = last?.session.live ? LIVE_DESCRIPTION_MS : SWEEP_MS;
    const stamp = JSON.stringify([transcript.version, options, Math.floor(Date.now() / period)]);
    const session = last?.stamp === stamp ? last.session : await describeSession(transcript, options);
    this.described.set(transcript, { stamp, session });
    return session;
  }

  /** Identifies the part of a session since its last compaction. */
  async epochOf(session: Session): Promise<string> {
    return (await this.ours.get(session.transcript)?.epoch()) ?? 'start';
  }

  private async discover(agent: Agent, homes: AgentHomes | undefined, sweep: boolean): Promise<Transcript[]> {
    const home = homeOf(agent, homes);
    const place = `${agent.id} ${home}`;
    const isUpToDate = Date.now() - (this.listedAt.get(place) ?? 0) < DAY_MS / 2;
    this.listedAt.set(place, Date.now());
    const scope = isUpToDate ? (sweep ? 'recent' : 'quick') : 'all';
    const listed = await listTranscripts(agent, home, this.root, scope);
    const earlier = this.listed.get(place) ?? new Set();
    this.listed.set(place, earlier);
    const files = [...(sweep ? earlier : []), ...listed.filter((file) => !earlier.has(file))];
    const dated = files
      .filter((file) => !this.foreign.has(file))
      .map((file) => ({ file, time: statOf(file)?.mtimeMs }))
      .sort((a, b) => (b.time ?? 0) - (a.time ?? 0));
    const found: Transcript[] = [];
    for (const { file, time } of dated) {
      earlier.add(file);
      // The older ones are opened only once a sweep finds that they were resumed.
      if (found.length === this.most && time !== undefined) continue;
      const transcript = this.ours.get(file) ?? (await unlessUnreadable(this.examine(agent, file)));
      if (transcript === undefined || time === undefined) earlier.delete(file);
      else if (transcript === null) this.foreign.add(file);
      else {
        this.ours.set(file, transcript);
        found.push(transcript);
      }
    }
    return found;
  }

  /** Null for another project's or a subagent's file. Undefined if the file has no header yet. */
  private async examine(agent: Agent, file: string): Promise<Transcript | null | undefined> {
    const identity = await agent.sessions.identify(file, this.root);
    if (identity === undefined) return Date.now() - (statOf(file)?.mtimeMs ?? 0) > SWEEP_MS ? null : undefined;
    if (identity === 'subagent' || !(await worksIn(this.root, identity.cwd))) return null;
    const transcript = new Transcript(agent, file, identity);
    this.cache?.resume(transcript);
    return transcript;
  }
}

/** A worktree inside the folder is a separate project, since it has its own notes and branch. */
export async function worksIn(root: string, cwd: string): Promise<boolean> {
  const real = await resolveLinks(cwd);
  if (!isInside(root, real) || isInAgentsWorktree(relativeName(root, real))) return false;
  for (const folder of foldersUp(real)) {
    if (path.relative(root, folder) === '') return true;
    if (/^gitdir:.*[\\/]worktrees[\\/]/.test(textOf(path.join(folder, '.git')))) {
      return false;
    }
  }
  return false;
}

/** Such a worktree may have been removed since, so its place has to tell. */
function isInAgentsWorktree(name: string): boolean {
  return AGENTS.some(({ files }) => files.worktrees !== undefined && `/${name}`.includes(`/${files.worktrees}/`));
}

export async function listTranscripts(agent: Agent, home: string, root: string, scope: SearchScope): Promise<string[]> {
  return (await unlessUnreadable(Promise.resolve(agent.sessions.list(home, root, scope)))) ?? [];
}

/** One file that cannot be read must not hide the other sessions. */
export async function unlessUnreadable<T>(operation: Promise<T>): Promise<T | undefined> {
  try {
    return await ifExists(operation);
  } catch (error) {
    if (isReadOnly(error) || hasCode(error, 'EISDIR', 'ELOOP')) return undefined;
    throw error;
  }
}

/** The same as `SessionFinder.epochOf`, for a caller that has no finder. */
export async function readEpoch({ agent, transcript: file, id, cwd }: Session): Promise<string> {
  const transcript = new Transcript(agentById(agent), file, { id, cwd });
  await transcript.refresh();
  return transcript.epoch();
}

/** The session with exactly this id, in whichever folder it was started. */
export async function findSessionAnywhere(
  id: string,
  root: string,
  options: MeterOptions,
): Promise<Session | undefined> {
  for (const agent of AGENTS) {
    const home = homeOf(agent, options.homes);
    const files = await listTranscripts(agent, home, path.parse(root).root, 'all');
    // A file's name may have only the start of the id.
    const candidates = files.filter((name) => name.includes(id.slice(0, 8)));
    for (const file of candidates.sort().reverse()) {
      const identity = await unlessUnreadable(agent.sessions.identify(file));
      if (typeof identity === 'object' && identity.id === id) return readSession(file, options);
    }
  }
  return undefined;
}

/** The session in one transcript, wherever it was started. Undefined for a subagent's. */
export async function readSession(
  file: string,
  options: MeterOptions = {},
  { cache, agents = AGENTS }: { cache?: MeterCache; agents?: readonly Agent[] } = {},
): Promise<Session | undefined> {
  const stats = statOf(file);
  if (!stats?.isFile()) {
    throw new BatonError('usage', msg`There is no file at ${file}. Give the path of a session’s transcript.`);
  }
  for (const agent of agents) {
    const identity = await agent.sessions.identify(file);
    if (identity === 'subagent') return undefined;
    if (!identity) continue;
    const transcript = new Transcript(agent, file, identity);
    cache?.resume(transcript);
    if (await transcript.refresh()) return describeSession(transcript, options);
  }
  if (stats.size === 0) return undefined;
  throw new BatonError('usage', msg`${file} is not a transcript of ${agentNames()}.`);
}
