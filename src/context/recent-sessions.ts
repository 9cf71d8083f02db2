// A folder's sessions and their digests, for a caller that needs only the newest few. It reads as little as it can.
import { statSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { writeAtomic } from '../base/atomic-file';
import { stringAt, tryParse } from '../base/json';
import type { Agent, AgentHomes } from './agent';
import { AGENTS, homeOf } from './agents';
import { readDigest, type Digest } from './digest';
import type { SessionFile } from './session';
import { unlessUnreadable, worksIn } from './session-finder';

/** Less than this is read in about the time that a cache would be written in. */
const WORTH_CACHING = { bytes: 256 * 1024, files: 20 };
const AT_ONCE = 16;
const MOST_SESSIONS = 100;

interface Listed {
  agent: Agent;
  file: string;
  time: number;
  /** Set once the file is being identified. */
  session?: Promise<SessionFile | undefined>;
}

interface Cache {
  build: string;
  /** Transcripts of other projects and of subagents. */
  foreign: string[];
  digests: Record<string, { stamp: string; digest: Digest }>;
}

export class RecentSessions {
  /** What this look has used. The cache keeps no more. */
  private readonly used: Cache = emptyCache();
  private files: Promise<Listed[]> | undefined;

  private constructor(
    private readonly root: string,
    private readonly homes: AgentHomes | undefined,
    private readonly cacheFile: string | undefined,
    private readonly cached: Cache,
  ) {}

  /** `root` is a real path. */
  static async open(
    root: string,
    homes: AgentHomes | undefined,
    cacheFile: string | undefined,
  ): Promise<RecentSessions> {
    const stored = cacheFile && tryParse(await readFile(cacheFile, 'utf8').catch(() => ''));
    const isUsable = stringAt(stored, 'build') === emptyCache().build;
    return new RecentSessions(root, homes, cacheFile, isUsable ? (stored as Cache) : emptyCache());
  }

  /** The sessions that were active after `since`, the most recently active first, for as long as `goesOn` holds. */
  async *digests(
    since: number,
    isWanted: (session: SessionFile) => boolean,
    goesOn: (lastActive: number) => boolean = () => true,
  ): AsyncGenerator<{ session: SessionFile; digest: Digest }> {
    const files = (await (this.files ??= this.list())).filter(({ time }) => time > since);
    // After a revert, Codex goes on in a second file with the same id.
    const seen = new Set<string>();
    for (const [index, file] of files.entries()) {
      if (!goesOn(file.time) || seen.size === MOST_SESSIONS) return;
      for (const ahead of files.slice(index, index + AT_ONCE)) ahead.session ??= this.identify(ahead);
      const session = await file.session;
      if (!session || seen.has(session.id)) continue;
      seen.add(session.id);
      const digest = isWanted(session) ? await this.digestOf(session) : undefined;
      if (digest) yield { session, digest };
    }
  }

  private async list(): Promise<Listed[]> {
    const foreign = new Set(this.cached.foreign);
    const listed = await Promise.all(
      Object.values(AGENTS)
        .filter((agent) => 'narrator' in agent)
        .map(async (agent) => {
          const files = await unlessUnreadable(agent.listTranscripts(homeOf(agent, this.homes), this.root, 'all'));
          return (files ?? []).map((file) => ({ agent, file }));
        }),
    );
    this.used.foreign = listed.flat().flatMap(({ file }) => (foreign.has(file) ? file : []));
    return listed
      .flat()
      .filter(({ file }) => !foreign.has(file))
      .map((candidate) => ({ ...candidate, time: statOf(candidate.file).mtimeMs }))
      .sort((a, b) => b.time - a.time || (a.file < b.file ? 1 : -1));
  }

  /** Undefined if its transcript cannot be read. */
  private async digestOf(session: SessionFile): Promise<Digest | undefined> {
    const subagents = await unlessUnreadable(AGENTS[session.agent].listSubagents(session.transcript));
    const sizes = [session.transcript, ...(subagents ?? [])].map((file) => statOf(file).size);
    const stamp = [session.lastActive, ...sizes].join();
    const kept = this.used.digests[session.transcript] ?? this.cached.digests[session.transcript];
    const digest = kept?.stamp === stamp ? kept.digest : await unlessUnreadable(readDigest(session, this.root));
    if (digest && sizes.reduce((sum, size) => sum + size) > WORTH_CACHING.bytes) {
      this.used.digests[session.transcript] = { stamp, digest };
    }
    return digest;
  }

  /** A cache that cannot be written costs only time. */
  async save(): Promise<void> {
    const stamps = ({ digests }: Cache): string => Object.values(digests).reduce((all, { stamp }) => all + stamp, '');
    const hasChanged =
      stamps(this.used) !== stamps(this.cached) ||
      this.used.foreign.length > this.cached.foreign.length + WORTH_CACHING.files;
    if (this.cacheFile === undefined || !hasChanged) return;
    await writeAtomic(this.cacheFile, JSON.stringify(this.used), 0o600).catch(() => undefined);
  }

  private async identify({ agent, file: transcript, time }: Listed): Promise<SessionFile | undefined> {
    const identity = await agent.identify(transcript).catch(() => undefined);
    if (identity === undefined) return undefined;
    if (identity === 'subagent' || !(await worksIn(this.root, identity.cwd).catch(() => false))) {
      this.used.foreign.push(transcript);
      return undefined;
    }
    const { id, cwd } = identity;
    return { agent: agent.id, agentName: agent.name, id, cwd, transcript, lastActive: new Date(time).toISOString() };
  }
}

function emptyCache(): Cache {
  return { build: process.env.BATON_BUILD ?? '', foreign: [], digests: {} };
}

function statOf(file: string): { mtimeMs: number; size: number } {
  try {
    return statSync(file);
  } catch {
    return { mtimeMs: 0, size: 0 };
  }
}
