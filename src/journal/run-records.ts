// The journal's records of a run. The key is the run's id, unless stated otherwise.
import type { Config } from '../base/config';
import type { Text } from '../base/message';

export const ROLES = ['initializer', 'coder', 'repairer', 'reviewer', 'cleaner'] as const;
export type Role = (typeof ROLES)[number];

/** `api`, or the id of an agent that can run unattended. */
export type EngineId = string;

export interface Limits {
  sessions: number;
  timeMs: number;
  costUsd: number | null;
  /** An agent that prints nothing for this long is ended. */
  silenceMs: number;
}

/** What the user asked for, and what an agent must not be able to change. */
export interface PlanRecord {
  engine: EngineId;
  /** For the API engine. `approved` lists the exact commands that the user has allowed since the start. */
  api?: { baseUrl: string; threads: boolean; approved: string[] };
  model: string | null;
  goal: string | null;
  allow: string[];
  review: boolean;
  cleanupEvery: number | null;
  limits: Limits;
  branch: string;
  /** The top of the run's worktree, and the project's folder in it. */
  worktree: string;
  root: string;
  /** The commit from which the branch starts. */
  origin: string;
  config: Config;
  prompts: Partial<Record<Role, string>>;
}

export interface FeatureName {
  /** A hash of the feature's wording. */
  key: string;
  id: string;
  title: string;
}

/** One session, and Baton's judgement of it. */
export interface Step {
  role: Role;
  feature: FeatureName | null;
  began: string;
  /** HEAD and the code's fingerprint when the session began. */
  head: string;
  code: string | null;
  session: string | null;
  /** Null until the session ends. A `cut-short` session does not count as an attempt, and is continued. */
  ending: 'finished' | 'cut-short' | null;
  /** The agent's last message. */
  said: string;
  /** For a review: the code that is under review. */
  snapshot: string | null;
}

export type RunState = 'working' | 'waiting-for-result' | 'waiting-for-user' | 'paused' | 'stopped' | 'done';

export interface RunRecord {
  state: RunState;
  reason: Text;
  /** The process that drives the run. */
  runner: string | null;
  /** The leaders of the process groups that the runner has started. */
  processes: string[];
  hasWorktree: boolean;
  /** The last commit that passed, which is also the guard's baseline. Null until there is a feature list. */
  base: string | null;
  /** How many tests the check ran at `base`. */
  tests: number;
  step: Step | null;
  /** Why the code must first be rolled back to `base`. Null if no rollback is due. */
  rollback: Text | null;
  /** Feedback for the next session, and the feature or role that it is about. */
  feedback: { about: string; text: Text; carriesOn: boolean } | null;
  /** Failed attempts, by feature key or role. */
  attempts: Record<string, number>;
  /** The keys of the features that have their `Baton-Verified` commit. */
  verified: string[];
  aside: (FeatureName & { reason: Text; matter: string })[];
  sinceCleanup: number;
  /** Consecutive sessions that changed no code (`unchanged`), or made no progress (`fruitless`). */
  unchanged: number;
  fruitless: number;
  sessions: number;
  elapsedMs: number;
  costUsd: number | null;
  percent: number | null;
  features: { verified: number; total: number };
  denials: string[];
  /** The number of thinking blocks that the service has dropped, by reason. */
  dropped?: Record<string, number>;
  merged: boolean;
}

/** The user wants the runner to pause or stop. */
export interface StopRequestRecord {
  wish: 'pause' | 'stop';
  /** The request applies only to this process, not to one that resumes the run later. */
  runner: string;
}

/** An instruction from the user to a run. Key: a unique id. */
export interface DirectionRecord {
  run: string;
  text: string;
}
