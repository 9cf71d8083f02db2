// A feature, and which one to work on next.

export interface Feature {
  /** The entry's own id as written, else its position from 1. */
  id: string;
  /** Null if the entry has no id of its own. */
  ownId: string | null;
  title: string;
  /** The description, if the entry also has a title. */
  detail: string | null;
  passes: boolean;
  /** The status as written, if the file uses status words. */
  status: string | null;
  category: string | null;
  /** Null if the category comes only from the enclosing group. */
  ownCategory: string | null;
  steps: string[];
  /** The shell command that verifies it. */
  verify: string | null;
  /** Lower goes first. */
  priority: number | null;
  dependsOn: string[];
  line: number;
}

const PASSING = /^(?:pass(?:ing|ed|es)?|done|completed?|verified|finished|true|已?完成|已?通[过過]|完了)$/;
const SET_ASIDE =
  /^(?:blocked|superseded|cancell?ed|deferred|skipped|dropped|deprecated|obsolete|removed|won'?t ?(?:fix|do)|阻塞|已取消)$/;
const UNDER_WAY = /^(?:in progress|active|doing|wip|[进進]行中)$/;
const WAITING =
  /^(?:fail(?:ing|ed|s)?|pending|planned|backlog|not started|todo|to do|open|ready|false|未[开開]始|未完成|待[办辦开開][发發]?)$/;

function words(status: string | null): string {
  return (status ?? '')
    .toLowerCase()
    .replace(/[_-]/g, ' ')
    .replace(/^[^\p{L}]+/u, '')
    .trim();
}

/** Anything else, free text included, is not a pass. */
export function isPassing(status: string): boolean {
  return PASSING.test(words(status)) || status.trim() === '✅';
}

export function isWaiting(status: string): boolean {
  return WAITING.test(words(status));
}

/** The word that sets a feature aside, such as "blocked". Null for any other status. */
export function setAsideAs({ status }: Pick<Feature, 'status'>): string | null {
  return SET_ASIDE.test(words(status)) ? words(status) : null;
}

/** A retired feature no longer blocks the features that depend on it. */
export function isRetired({ status }: Pick<Feature, 'status'>): boolean {
  return /superseded|cancel|obsolete/.test(words(status));
}

export function isKnownStatus(status: string): boolean {
  return isPassing(status) || [WAITING, SET_ASIDE, /^in progress$/].some((pattern) => pattern.test(words(status)));
}

/** Identifies a feature as it was shown to the user. */
export type FeatureRef = Pick<Feature, 'id' | 'title'> & { line?: number };

/** Matches on the title too, because ids can repeat and positions can shift after the list is shown. */
export function findByRef<T extends Feature>(features: readonly T[], { id, title, line }: FeatureRef): T | undefined {
  const named = features.filter((feature) => feature.id === id && feature.title === title);
  return named.find((feature) => feature.line === line) ?? named[0];
}

export function countPassing(features: readonly Feature[]): number {
  return features.filter(({ passes }) => passes).length;
}

/** "113/202" */
export function passRatio(features: readonly Feature[] = []): string | null {
  return features.length > 0 ? `${countPassing(features)}/${features.length}` : null;
}

/** The title, description and steps as one text. */
export function wordingOfFeature({ title, detail, steps }: Feature): string {
  return [title, detail ?? '', ...steps].join('\n');
}

/**
 * The failing feature with the highest priority that is not set aside or blocked. One in progress wins a tie. `isAside`
 * excludes more features, but their dependents stay blocked.
 */
export function nextFeature<T extends Feature>(
  features: readonly T[],
  isAside?: (feature: T) => boolean,
): T | undefined {
  const failing = features.filter((feature) => !feature.passes);
  const unmet = new Set(failing.filter((feature) => !isRetired(feature)).flatMap(({ id, title }) => [id, title]));
  const ready = failing
    .filter((feature) => !isAside?.(feature))
    .filter(
      (feature) =>
        setAsideAs(feature) === null && !feature.dependsOn.some((other) => other !== feature.id && unmet.has(other)),
    );
  const rank = ({ priority }: Feature): number => priority ?? Number.MAX_SAFE_INTEGER;
  const isAhead = (a: Feature, b: Feature): boolean =>
    rank(a) < rank(b) || (rank(a) === rank(b) && UNDER_WAY.test(words(a.status)) && !UNDER_WAY.test(words(b.status)));
  return ready.reduce<T | undefined>((best, feature) => (best && !isAhead(feature, best) ? best : feature), undefined);
}
