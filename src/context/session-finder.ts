// Finds the sessions of a folder, and follows their transcripts incrementally.
import { readFile, stat } from 'node:fs/promises';
import path from 'node:path';
import { DAY_MS } from '../base/duration';
import { BatonError, hasCode, ifExists, isReadOnly } from '../base/errors';
import { msg } from '../base/message';
import { foldersUp, isInside, resolveLinks } from '../base/paths';
import type { Agent, AgentHomes } from './agent';
import { AGENT_NAMES, AGENTS, homeOf } from './agents';
import { describeSession, type MeterOptions, type Session } from './session';
import { Transcript } from './transcript';

const FOLLOWED = 20;
const SWEEP_MS = 60_000;
const LIVE_DESCRIPTION_MS = 2000;

export class SessionFinder {
  private readonly ours = new Map<string, Transcript>();
  /** Files that turned out to be another project's or a subagent's. */
  private readonly foreign = new Set<string>();
  private followed: Transcript[] = [];
  private readonly described = new WeakMap<Transcript, { stamp: string; session: Session }>();
  private sweptAt = 0;
  /** When each agent's folder was last listed. */
  private readonly listedAt = new Map<string, number>();

  /** `root` is a real path. Only its `most` newest sessions are followed. */
  constructor(
    private readonly root: string,
    private readonly most = FOLLOWED,
  ) {}

  /**
   * This folder's sessions, most recently active first. Each call reads what was appended to followed transcripts and
   * looks for new files. Once a minute it also checks the older transcripts, which may have been resumed.
   */
  async sessions(options: MeterOptions = {}): Promise<Session[]> {
    const sweep = Date.now() - this.sweptAt > SWEEP_MS;
    if (sweep) this.sweptAt = Date.now();
    const found = await Promise.all(Object.values(AGENTS).map((agent) => this.discover(agent, options.homes, sweep)));
    const candidates = [...new Set([...this.followed, ...found.flat()])];
    const present = await Promise.all(candidates.map((transcript) => unlessUnreadable(transcript.refresh())));
    candidates.forEach(({ file }, index) => present[index] || this.ours.delete(file));
    this.followed = candidates
      .filter((transcript, index) => present[index] && !this.isSuperseded(transcript))
      .sort((a, b) => b.activeAt - a.activeAt)
      .slice(0, this.most);
    return Promise.all(this.followed.map((transcript) => this.describe(transcript, options)));
  }

  /** A transcript supersedes a usage report of the same session. After a revert, Codex continues in a second file. */
  private isSuperseded({ agent, identity, file }: Transcript): boolean {
    return [...this.ours.values()].some(
      (other) =>
        other.identity.id === identity.id &&
        (other.agent === agent ? agent.listBases && other.file > file : agent.id === 'reported'),
    );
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
    const listed = (await unlessUnreadable(agent.listTranscripts(home, this.root, scope))) ?? [];
    const known = sweep ? [...this.ours.values()].filter((transcript) => transcript.agent === agent) : [];
    const files = [
      ...known.map(({ file }) => file),
      ...listed.filter((file) => !this.ours.has(file) && !this.foreign.has(file)),
    ];
    const dated = await Promise.all(
      files.map(async (file) => ({ file, time: (await unlessUnreadable(stat(file)))?.mtimeMs ?? 0 })),
    );
    const found: Transcript[] = [];
    for (const { file } of dated.sort((a, b) => b.time - a.time)) {
      const transcript = this.ours.get(file) ?? (await unlessUnreadable(this.examine(agent, file)));
      if (transcript === null) this.foreign.add(file);
      if (!transcript) continue;
      this.ours.set(file, transcript);
      found.push(transcript);
    }
    return found.slice(0, this.most);
  }

  /** Null for another project's or a subagent's file. Undefined if the file has no header yet. */
  private async examine(agent: Agent, file: string): Promise<Transcript | null | undefined> {
    const identity = await agent.identify(file);
    if (identity === undefined) return Date.now() - (await stat(file)).mtimeMs > SWEEP_MS ? null : undefined;
    return identity !== 'subagent' && (await worksIn(this.root, identity.cwd))
      ? new Transcript(agent, file, identity)
      : null;
  }
}

/** A worktree inside the folder is a separate project, since it has its own notes and branch. */
export async function worksIn(root: string, cwd: string): Promise<boolean> {
  const real = await resolveLinks(cwd);
  if (!isInside(root, real) || /(?:^|[\\/])\.claude[\\/]worktrees[\\/]/.test(path.relative(root, real))) return false;
  for (const folder of foldersUp(real)) {
    if (path.relative(root, folder) === '') return true;
    if (/^gitdir:.*[\\/]worktrees[\\/]/.test(await readFile(path.join(folder, '.git'), 'utf8').catch(() => ''))) {
      return false;
    }
  }
  return false;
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
  const transcript = new Transcript(AGENTS[agent], file, { id, cwd });
  await transcript.refresh();
  return transcript.epoch();
}

/** The session with exactly this id, in whichever folder it was started. */
export async function findSessionAnywhere(
  id: string,
  root: string,
  options: MeterOptions,
): Promise<Session | undefined> {
  for (const agent of Object.values(AGENTS)) {
    const home = homeOf(agent, options.homes);
    const files = (await unlessUnreadable(agent.listTranscripts(home, path.parse(root).root, 'all'))) ?? [];
    const candidates = files.filter((name) => path.basename(name).includes(id));
    for (const file of candidates.sort().reverse()) {
      const identity = await unlessUnreadable(agent.identify(file));
      if (typeof identity === 'object' && identity.id === id) return readSession(file, options);
    }
  }
  return undefined;
}

/** The session in one transcript, wherever it was started. Undefined for a subagent's. */
export async function readSession(file: string, options: MeterOptions = {}): Promise<Session | undefined> {
  const stats = await ifExists(stat(file));
  if (!stats?.isFile()) {
    throw new BatonError('usage', msg`There is no file at ${file}. Give the path of a session’s .jsonl transcript.`);
  }
  for (const agent of Object.values(AGENTS)) {
    const identity = await agent.identify(file);
    if (identity === 'subagent') return undefined;
    const transcript = identity && new Transcript(agent, file, identity);
    if (await transcript?.refresh()) return transcript && describeSession(transcript, options);
  }
  if (stats.size === 0) return undefined;
  throw new BatonError('usage', msg`${file} is not a transcript of ${AGENT_NAMES}.`);
}
