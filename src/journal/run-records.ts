// The journal's records of a run. Their key is the run's id.
import type { Config } from '../base/config';

export const ROLES = ['initializer', 'coder', 'repairer', 'reviewer', 'cleaner'] as const;
export type Role = (typeof ROLES)[number];

export const ENGINE_IDS = ['claude', 'codex', 'api'] as const;
export type EngineId = (typeof ENGINE_IDS)[number];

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
  /** For the API engine. `approved` are whole commands that the user has allowed since the start. */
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
  /** Stands for its wording. */
  key: string;
  id: string;
  title: string;
}

/** One session, and Baton's judgement of it. */
export interface Step {
  role: Role;
  feature: FeatureName | null;
  began: string;
  /** HEAD and the code's fingerprint when it began. */
  head: string;
  code: string | null;
  session: string | null;
  /** Null until the session is over. One that was `cut-short` has not had its chance, and is carried on. */
  ending: 'finished' | 'cut-short' | null;
  /** The agent's last message. */
  said: string;
  /** For a review: the code that is under review. */
  snapshot: string | null;
}

export type RunState = 'working' | 'waiting-for-result' | 'waiting-for-user' | 'paused' | 'stopped' | 'done';

export interface RunRecord {
  state: RunState;
  reason: string;
  /** The process that advances it. */
  runner: string | null;
  /** The leaders of the process groups that it has started. */
  processes: string[];
  hasWorktree: boolean;
  /** The last commit that Baton judged good: the guard's baseline, and the last green. Null until there is a list. */
  base: string | null;
  /** How many tests the check ran there. */
  tests: number;
  step: Step | null;
  /** If the code must go back to `base` before anything else: why. */
  rollback: string | null;
  /** What the next session is told of the last, and the feature or role that this is about. */
  feedback: { about: string; text: string; carriesOn: boolean } | null;
  /** Failed attempts, by feature key or role. */
  attempts: Record<string, number>;
  /** The keys of the features that have their `Baton-Verified` commit. */
  verified: string[];
  aside: (FeatureName & { reason: string; matter: string })[];
  sinceCleanup: number;
  /** Sessions in a row that changed no code, and that brought no step forward. */
  unchanged: number;
  fruitless: number;
  sessions: number;
  elapsedMs: number;
  costUsd: number | null;
  percent: number | null;
  features: { verified: number; total: number };
  denials: string[];
  /** The thinking blocks that the service has dropped, by its reason. */
  dropped?: Record<string, number>;
  merged: boolean;
}

/** The user wants the runner to pause or stop. */
export interface WishRecord {
  wish: 'pause' | 'stop';
  /** It is meant for this process, and not for one that resumes the run later. */
  runner: string;
}

/** What the user has told a run. Its key is unique. */
export interface DirectionRecord {
  run: string;
  text: string;
}
