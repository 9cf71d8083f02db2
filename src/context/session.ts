// A session as the meter shows it.
import type { AgentId } from '../adapters/agent';
import { isPastThreshold, tokensPerTurn } from '../adapters/reading';
import { agentById } from '../adapters/registry';
import type { WindowSize } from '../adapters/sessions';
import type { Config } from '../base/config';
import { msg, type Text } from '../base/message';
import { observedWindow } from './early-compaction';
import type { Transcript } from './transcript';
import { windowOf, type MeterOptions } from './window';

export const LIVE_MS = 30 * 60_000;
/** How many percent before a compaction each warning comes at the latest. */
const MARGINS = { handoffAt: 7, urgentAt: 2 };

export interface Session {
  agent: AgentId;
  /** The name to show. A harness that reports its own usage chooses it. */
  agentName: string;
  id: string;
  /** Its name or first prompt. */
  title: string | null;
  model: string | null;
  tokens: number | null;
  /** Why the tokens are unknown, if the reason is not just that there has been no reply. */
  unknownBecause: Text | null;
  window: number | null;
  windowSource: WindowSize['source'] | null;
  windowDetail: Text;
  /** Where the agent compacts, if that is known to be below the window. */
  compactsAt: number | null;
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

export type Level = 'calm' | 'handoff' | 'urgent';

export async function describeSession(transcript: Transcript, options: MeterOptions): Promise<Session> {
  const { agent, identity, reading, title } = transcript;
  const { tokens, model } = reading;
  const { window, candidates } = await windowOf(agent, identity, reading, options, (expected, home) =>
    observedWindow(transcript, expected, home),
  );
  const live = Date.now() - transcript.activeAt < LIVE_MS;
  return {
    agent: agent.id,
    agentName: identity.name ?? agent.name,
    id: identity.id,
    title: title?.text ?? null,
    model,
    tokens,
    unknownBecause: tokens === null ? reading.unknownBecause : null,
    window: window?.size ?? null,
    windowSource: window?.source ?? null,
    windowDetail:
      window?.detail ??
      (candidates.length > 0
        ? msg`unknown: the session exceeds its stated window`
        : msg`unknown: the transcript does not state it`),
    compactsAt: window?.compactsAt ?? null,
    percent: window && tokens !== null ? agent.sessions.percent(tokens, window.size) : null,
    estimated: reading.estimated,
    tokensPerTurn: tokensPerTurn(reading),
    live,
    busy: live && reading.busy,
    lastActive: new Date(transcript.activeAt).toISOString(),
    cwd: identity.cwd,
    transcript: transcript.file,
  };
}

type Thresholds = Pick<Config, 'handoffAt' | 'urgentAt'>;

/** The user's thresholds, lowered where the agent would compact first. */
export function thresholdsFor({ window, compactsAt }: Session, { handoffAt, urgentAt }: Thresholds): Thresholds {
  const last = window && compactsAt ? Math.floor((100 * compactsAt) / window) : Infinity;
  return {
    handoffAt: Math.min(handoffAt, last - MARGINS.handoffAt),
    urgentAt: Math.min(urgentAt, last - MARGINS.urgentAt),
  };
}

export function levelOf(session: Session, config: Thresholds): Level {
  const { percent } = session;
  const { handoffAt, urgentAt } = thresholdsFor(session, config);
  if (percent === null || percent < handoffAt) return 'calm';
  return percent >= urgentAt ? 'urgent' : 'handoff';
}

/** The fewest tokens at which the session is past `handoffAt`, by its agent's own formula. */
export function tokensAtThreshold({ agent, window }: Session, handoffAt: number): number | null {
  if (window === null) return null;
  const { percent } = agentById(agent).sessions;
  let [below, past] = [0, window];
  while (past - below > 1) {
    const tokens = Math.floor((below + past) / 2);
    if (isPastThreshold(tokens, window, percent(tokens, window), handoffAt)) past = tokens;
    else below = tokens;
  }
  return past;
}

/** About how many more replies fit below `percent`, at the recent pace. */
export function turnsUntil({ agent, tokens, window, tokensPerTurn: pace }: Session, percent: number): number | null {
  if (tokens === null || window === null || pace === null) return null;
  // Each agent has its own formula, but all are linear up to a full window.
  const now = agentById(agent).sessions.percent(tokens, window);
  return now >= percent ? 0 : Math.ceil(((window - tokens) * (percent - now)) / (100 - now) / pace);
}

/** The agent's name and the title, or the start of the id where there is no title. */
export function sessionName({ agentName, id, title }: Pick<Session, 'agentName' | 'id' | 'title'>): string {
  return `${agentName} ${title === null ? id.slice(0, 8) : `“${title}”`}`;
}

/** The name that a harness gave in its reports. Undefined for an agent that Baton knows. */
export function harnessName({ agent, agentName }: Pick<Session, 'agent' | 'agentName'>): string | undefined {
  return agentName === agentById(agent).name ? undefined : agentName;
}

export function sessionJson(session: Session): object {
  return { ...session, agent: harnessName(session) ?? session.agent };
}

/** 252k, 1M */
export function shortCount(tokens: number): string {
  if (tokens >= 999_500) return `${Number((tokens / 1_000_000).toFixed(1))}M`;
  return tokens >= 1000 ? `${Number((tokens / 1000).toFixed(tokens < 10_000 ? 1 : 0))}k` : String(tokens);
}
