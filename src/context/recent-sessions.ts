// Lists a folder's sessions with their digests, lazily, for a caller that needs only the newest few.
import type { Agent, AgentHomes } from '../adapters/agent';
import { statOf } from '../adapters/common/files';
import { agentById, AGENTS, homeOf } from '../adapters/registry';
import type { Identity } from '../adapters/sessions';
import { writeAtomic } from '../base/atomic-file';
import { BUILD, readCacheFile } from '../base/cache-file';
import { stringAt } from '../base/json';
import { readDigest, type Digest } from './digest';
import type { SessionFile } from './session';
import { listTranscripts, unlessUnreadable, worksIn } from './session-finder';

/** Reading less than this takes about as long as writing the cache. */
const WORTH_CACHING_BYTES = 256 * 1024;
/** About how much must be read to identify a transcript. */
const HEADER_BYTES = 16 * 1024;
/** A growing transcript would be read again on every call, so only its end is read. */
const GROWING = { ms: 60_000, bytes: 2 * 1024 * 1024 };
const AT_ONCE = 16;
const MOST_SESSIONS = 300;

interface Cache {
  build: string;
  /** By transcript path. Null for another project's or a subagent's transcript. */
  identities: Record<string, Identity | null>;
  digests: Record<string, { stamp: string; digest: Digest }>;
}

interface Listed {
  agent: Agent;
  file: string;
  time: number;
  /** Set once the file is being identified. */
  identity?: Promise<Identity | null>;
}

export type Digests = AsyncIterable<{ session: SessionFile; digest: Digest }>;

export class RecentSessions {
  /** The cache entries that this instance has used. Only these are saved. */
  private readonly used = emptyCache();
  private bytesRead = 0;
  private files: Promise<Listed[]> | undefined;
  private readonly isOurs = new Map<string, Promise<boolean>>();

  private constructor(
    private readonly root: string,
    private readonly homes: AgentHomes | undefined,
    private readonly cacheFile: string | undefined,
    private readonly cached: Cache,
  ) {}

  /** `root` is a real path. */
  static async open(root: string, homes: AgentHomes | undefined, cacheFile?: string): Promise<RecentSessions> {
    const stored = cacheFile && (await readCacheFile(cacheFile));
    const isUsable = stringAt(stored, 'build') === BUILD;
    return new RecentSessions(root, homes, cacheFile, isUsable ? (stored as Cache) : emptyCache());
  }

  /** The wanted sessions, most recently active first. Stops at the first one that is not recent. */
  async *digests(isWanted: (id: string) => boolean, isRecent: (lastActive: number) => boolean): Digests {
    const files = await (this.files ??= this.list());
    // A session may continue in a second file.
    const seen = new Set<string>();
    for (const [index, { agent, file, time }] of files.entries()) {
      if (!isRecent(time) || seen.size === MOST_SESSIONS) return;
      for (const ahead of files.slice(index, index + AT_ONCE)) ahead.identity ??= this.identify(ahead);
      const identity = await files[index]?.identity;
      if (!identity || seen.has(identity.id)) continue;
      seen.add(identity.id);
      const lastActive = new Date(time).toISOString();
      const session = { ...identity, agent: agent.id, agentName: agent.name, transcript: file, lastActive };
      const digest = isWanted(identity.id) ? await unlessUnreadable(this.digestOf(session)) : undefined;
      if (digest) yield { session, digest };
    }
  }

  /** A failure to write the cache is ignored, since it only costs time. */
  async save(): Promise<void> {
    if (this.cacheFile === undefined || this.bytesRead < WORTH_CACHING_BYTES) return;
    await writeAtomic(this.cacheFile, JSON.stringify(this.used), 0o600).catch(() => undefined);
  }

  private async list(): Promise<Listed[]> {
    const listed: Listed[] = [];
    for (const agent of AGENTS.filter(({ sessions }) => sessions.transcript.hasConversation)) {
      for (const file of await listTranscripts(agent, homeOf(agent, this.homes), this.root, 'all')) {
        if (this.cached.identities[file] === null) this.used.identities[file] = null;
        else listed.push({ agent, file, time: statOf(file)?.mtimeMs ?? 0 });
      }
    }
    return listed.sort((a, b) => b.time - a.time || (a.file < b.file ? 1 : -1));
  }

  private async identify({ agent, file }: Listed): Promise<Identity | null> {
    const known = this.cached.identities[file];
    if (!known) this.bytesRead += HEADER_BYTES;
    const identity = known ?? (await agent.sessions.identify(file, this.root).catch(() => undefined));
    // The file has no header yet, so the result is not cached.
    if (identity === undefined) return null;
    const isOurs = identity !== 'subagent' && (await this.contains(identity.cwd));
    return (this.used.identities[file] = isOurs ? identity : null);
  }

  private contains(cwd: string): Promise<boolean> {
    const answer = this.isOurs.get(cwd) ?? worksIn(this.root, cwd).catch(() => false);
    this.isOurs.set(cwd, answer);
    return answer;
  }

  private async digestOf(session: SessionFile): Promise<Digest> {
    const { agent, transcript, lastActive } = session;
    const subagents = (await agentById(agent).sessions.listSubagents?.(transcript)) ?? [];
    const sizes = [transcript, ...subagents].map((file) => statOf(file)?.size ?? 0);
    const stamp = [lastActive, ...sizes].join();
    const kept = this.used.digests[transcript] ?? this.cached.digests[transcript];
    if (kept) this.used.digests[transcript] = kept;
    if (kept?.stamp === stamp) return kept.digest;
    const size = sizes.reduce((sum, bytes) => sum + bytes);
    if (kept && size > 2 * GROWING.bytes && Date.now() - Date.parse(lastActive) < GROWING.ms) {
      const end = await readDigest(session, this.root, { bytes: GROWING.bytes });
      if (end.edits.length > 0 && (end.ending === 'mid-turn' || end.ending === 'finished')) return end;
    }
    const digest = await readDigest(session, this.root);
    this.bytesRead += size;
    this.used.digests[transcript] = { stamp, digest };
    return digest;
  }
}

function emptyCache(): Cache {
  return { build: BUILD, identities: {}, digests: {} };
}
