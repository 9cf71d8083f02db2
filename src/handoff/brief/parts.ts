// The part of the brief that is quoted from the state files and the last transcript, as lists that can be shortened.
import { maskTokens } from '../../base/secrets';
import { clip } from '../../base/text';
import type { Decision } from '../../notes/decisions/read';
import { nextFeature } from '../../notes/features/feature';
import { descendants } from '../../notes/outline/node';
import type { Item, Progress } from '../../notes/progress/read';
import { isBatonsOwn } from '../../notes/progress/state';
import { wordingOf } from '../../notes/wording';
import type { Status } from '../status';
import { transcriptParts } from './session';

export interface Part {
  /** Undefined for what is quoted from a transcript. */
  file: string | undefined;
  label: string;
  /** For the line that says what was left out. */
  noun: string;
  /** The most important first. */
  entries: Entry[];
  /** Background gives way entirely before anything current is cut. */
  role: 'current' | 'decisions' | 'background';
  numbered?: boolean;
}

export interface Entry {
  line: number;
  text: () => string;
  /** What remains of an old decision when space runs out. */
  title?: string;
  /** It is a detail of the entry above it. */
  nested?: boolean;
}

export function quotedParts(status: Status): Part[] {
  const { progress, features, decisions } = status;
  const next = features && nextFeature(features.items);
  const standing = decisions?.newestFirst.filter(({ superseded }) => !superseded) ?? [];
  const parts: Part[] = [
    ...(progress ? progressParts(progress) : []),
    ...transcriptParts(status),
    ...(features && next
      ? [
          {
            file: features.file,
            label: 'Next feature',
            noun: 'features',
            role: 'current',
            entries: [
              {
                line: next.line,
                text: () => `${next.id}: ${next.title}${next.verify === null ? '' : ` (verify: ${next.verify})`}`,
              },
            ],
          } satisfies Part,
          {
            file: features.file,
            label: 'Its steps',
            noun: 'steps of the next feature',
            role: 'current',
            numbered: true,
            entries: next.steps.map((step) => ({ line: next.line, text: () => step })),
          } satisfies Part,
        ]
      : []),
    ...(decisions
      ? [
          {
            file: decisions.file,
            label: 'Decisions, newest first',
            noun: 'older decisions',
            role: 'decisions',
            entries: standing.map(decisionEntry),
          } satisfies Part,
        ]
      : []),
  ];
  return parts.filter(({ entries }) => entries.length > 0);
}

function progressParts(progress: Progress): Part[] {
  const { file, log } = progress;
  const part = (label: string, noun: string, role: Part['role'], items: readonly Item[], entry = withDetail): Part => ({
    file,
    label,
    noun,
    role,
    entries: items.map(entry),
  });
  // Sections grow downwards; a log grows at its newest end.
  const latestFirst = (items: readonly Item[]): Item[] =>
    log.newestFirst && items.some(({ entry }) => entry) ? [...items] : items.toReversed();
  // Baton's own record of the check and of git is given above, fresher, as measured fact.
  const say = wordingOf(progress.language);
  const restated = progress.unsorted.filter(({ raw }) =>
    (['check', 'changed', 'date'] as const).some((word) => raw.startsWith(say(word) + say('colon').trim())),
  );
  const rest = progress.unsorted.filter(
    ({ line }) => !restated.some(({ node }) => node.first < line && line <= node.end + 1),
  );
  return [
    part('Goal', 'lines of the goal', 'current', progress.goal),
    part('In progress', 'items in progress', 'current', progress.doing),
    { ...part('Next', 'next steps', 'current', progress.next), numbered: true },
    // People put the worst issue first and add new ones last, so a cut takes from the middle.
    part('Known issues', 'known issues', 'current', [
      ...progress.issues.slice(0, 1),
      ...progress.issues.slice(1).reverse(),
    ]),
    part('Lessons and failed approaches', 'lessons', 'current', latestFirst(progress.lessons)),
    part(
      log.newest ? `Newest entry, ${log.newest.node.raw.slice(0, 60)}` : 'Other notes',
      'other lines',
      log.newest ? 'current' : 'background',
      log.newest ? rest : rest.toReversed(),
      alone,
    ),
    part(
      'State',
      'lines on the state',
      'background',
      progress.state.filter((item) => !isBatonsOwn(progress, item)),
    ),
    part('Done, latest first', 'completed items', 'background', latestFirst(progress.done), alone),
  ];
}

function alone({ raw, line, node, group }: Item): Entry {
  return { line, text: () => raw, nested: !group && node.indent > 0 };
}

function withDetail({ raw, line, node, group }: Item): Entry {
  const detail = (): string[] =>
    node === group?.node
      ? []
      : descendants(node)
          .slice(0, 20)
          .flatMap((child) => (child.raw ? [child.box?.toLowerCase() === 'x' ? `[x] ${child.raw}` : child.raw] : []));
  return { line, text: () => (detail().length > 0 ? `${raw} — ${detail().join('; ')}` : raw) };
}

function decisionEntry({ title, date, reason, rejected, constraints, line }: Decision): Entry {
  const head = date ? `${title} (${date})` : title;
  const sentence = (label: string, values: readonly string[]): string[] =>
    values.length > 0 ? [`${label}${values.join('; ').replace(/[.。]$/, '')}.`] : [];
  // The constraint goes before the alternatives: if the line is cut, it is the part that still binds.
  return {
    line,
    title: head,
    text: () =>
      [
        `${head}.`,
        ...sentence('Reason: ', reason ? [clip(maskTokens(reason), 320)] : []),
        ...sentence('Constraint: ', constraints),
        ...sentence('Rejected: ', rejected),
      ].join(' '),
  };
}
