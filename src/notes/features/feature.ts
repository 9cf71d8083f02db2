// A feature, and which one to work on next.

export interface Feature {
  /** The entry's own id as written, else its position from 1. */
  id: string;
  /** Null if the entry has no id of its own. */
  ownId: string | null;
  title: string;
  /** Its description, where it has a title as well. */
  detail: string | null;
  passes: boolean;
  /** The status as written, where the file has words for it. */
  status: string | null;
  category: string | null;
  /** Null if the category is only that of the group around it. */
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

/** Nobody waits for it any more. */
export function isRetired({ status }: Pick<Feature, 'status'>): boolean {
  return /superseded|cancel|obsolete/.test(words(status));
}

export function isKnownStatus(status: string): boolean {
  return isPassing(status) || [WAITING, SET_ASIDE, /^in progress$/].some((pattern) => pattern.test(words(status)));
}

/** A feature as it was shown. */
export type Naming = Pick<Feature, 'id' | 'title'> & { line?: number };

/** Ids can repeat, and a position can have shifted since the list was shown. */
export function findAgain<T extends Feature>(features: readonly T[], { id, title, line }: Naming): T | undefined {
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

/** What the feature promises. */
export function wordingOfFeature({ title, detail, steps }: Feature): string {
  return [title, detail ?? '', ...steps].join('\n');
}

/**
 * The first by priority that fails, is not set aside, and waits for no other. Of equals, one that is under way.
 * `isAside` sets aside more than the list does. What depends on those still waits.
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
