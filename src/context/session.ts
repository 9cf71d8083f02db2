// A session as the meter shows it.
import type { Config } from '../base/config';
import { msg, type Text } from '../base/message';
import type { Agent, AgentHomes, AgentId, Identity, WindowSize } from './agent';
import { AGENTS, homeOf } from './agents';
import { excerpt } from './excerpt';
import { tokensPerTurn, type Reading } from './reading';
import type { Transcript } from './transcript';

export const LIVE_MS = 30 * 60_000;
const OVERSHOOTING_TURNS = 2;

export interface Session {
  agent: AgentId;
  /** The name to show. A harness that reports its own usage chooses it. */
  agentName: string;
  id: string;
  /** Its name or first prompt. */
  title: string | null;
  model: string | null;
  tokens: number | null;
  window: number | null;
  windowSource: WindowSize['source'] | null;
  windowDetail: Text;
  percent: number | null;
  /** After a compaction, the token count is an estimate until the next reply. */
  estimated: boolean;
  tokensPerTurn: number | null;
  live: boolean;
  /** In mid-turn. */
  busy: boolean;
  lastActive: string;
  cwd: string;
  transcript: string;
}

/** What is known of a session before its transcript is read. */
export type SessionFile = Pick<Session, 'agent' | 'agentName' | 'id' | 'cwd' | 'transcript' | 'lastActive'>;

export interface MeterOptions {
  homes?: AgentHomes;
  contextWindow?: Config['contextWindow'];
}

export type Level = 'calm' | 'handoff' | 'urgent';

export async function describeSession(transcript: Transcript, options: MeterOptions): Promise<Session> {
  const { agent, identity, reading, title } = transcript;
  const { tokens, model } = reading;
  const { window, candidates } = await windowOf(agent, identity, reading, options);
  const live = Date.now() - transcript.activeAt < LIVE_MS;
  return {
    agent: agent.id,
    agentName: identity.name ?? agent.name,
    id: identity.id,
    title: title === undefined ? null : excerpt(title, 48),
    model,
    tokens,
    window: window?.size ?? null,
    windowSource: window?.source ?? null,
    windowDetail:
      window?.detail ??
      (candidates.length > 0
        ? msg`unknown: the session exceeds its stated window`
        : msg`unknown: the transcript does not state it`),
    percent: window && tokens !== null ? agent.percent(tokens, window.size) : null,
    estimated: reading.estimated,
    tokensPerTurn: tokensPerTurn(reading),
    live,
    busy: live && reading.busy,
    lastActive: new Date(transcript.activeAt).toISOString(),
    cwd: identity.cwd,
    transcript: transcript.file,
  };
}

/** The most reliable window size that is large enough for the token counts read. */
export async function windowOf(
  agent: Agent,
  { name, cwd }: Pick<Identity, 'name' | 'cwd'>,
  reading: Reading,
  { homes, contextWindow }: MeterOptions,
): Promise<{ window: WindowSize | undefined; candidates: WindowSize[] }> {
  const { tokens, model, turns } = reading;
  const chosen =
    typeof contextWindow === 'object' ? (contextWindow[model ?? ''] ?? contextWindow[name ?? agent.id]) : contextWindow;
  const candidates = await agent.windows(reading, homeOf(agent, homes), cwd);
  if (chosen) candidates.unshift({ size: chosen, source: 'setting', detail: msg`set by your contextWindow` });
  // A window smaller than a token count of the session is wrong, whatever its source.
  const counts = (isSoft = false): number[] => (isSoft ? turns.slice(0, -OVERSHOOTING_TURNS) : [tokens ?? 0, ...turns]);
  return { window: candidates.find(({ size, isSoft }) => counts(isSoft).every((count) => count <= size)), candidates };
}

export function levelOf({ percent }: Session, { handoffAt, urgentAt }: Pick<Config, 'handoffAt' | 'urgentAt'>): Level {
  if (percent === null || percent < handoffAt) return 'calm';
  return percent >= urgentAt ? 'urgent' : 'handoff';
}

/** About how many more replies fit below `percent`, at the recent pace. */
export function turnsUntil({ agent, tokens, window, tokensPerTurn: pace }: Session, percent: number): number | null {
  if (tokens === null || window === null || pace === null) return null;
  // Each agent has its own formula, but all are linear up to a full window.
  const now = AGENTS[agent].percent(tokens, window);
  return now >= percent ? 0 : Math.ceil(((window - tokens) * (percent - now)) / (100 - now) / pace);
}

/** `Claude Code “Add a cart”`, or the start of the id where there is no title. */
export function sessionName({ agentName, id, title }: Pick<Session, 'agentName' | 'id' | 'title'>): string {
  return `${agentName} ${title === null ? id.slice(0, 8) : `“${title}”`}`;
}

/** In JSON output, `agent` is the name that a reporting harness gave. */
export function sessionJson(session: Session): object {
  return session.agent === 'reported' ? { ...session, agent: session.agentName } : session;
}

/** 252k, 1M */
export function shortCount(tokens: number): string {
  if (tokens >= 999_500) return `${Number((tokens / 1_000_000).toFixed(1))}M`;
  return tokens >= 1000 ? `${Number((tokens / 1000).toFixed(tokens < 10_000 ? 1 : 0))}k` : String(tokens);
}
