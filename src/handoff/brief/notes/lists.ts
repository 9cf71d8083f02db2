// Which lists of current items the brief has, and which items of each matter most.
import { isProperHeading } from '../../../notes/outline/node';
import type { Current } from '../../../notes/progress/current';
import type { Item } from '../../../notes/progress/read';
import type { Share } from '../shares';
import type { Noun } from './excerpt';

export interface List {
  label: string;
  share: Share;
  noun: Noun;
  /** Of all files, in the order in which they are shown. */
  items: readonly Item[];
  /** The same, the most important first. */
  ranked?: readonly Item[];
  /** Where it begins in a share that it has with other lines. */
  firstRank?: number;
  showsAge?: 'always' | 'if old';
}

/** An issue or a step that is older than this gets only the room that no other line wants, unless a section keeps it. */
const FORGOTTEN_SESSIONS = 30;
const COMMAND =
  /`[^`]*\b(?:build|test|run|start|install|lint|deploy)\b[^`]*`|\b(?:command|run)\w*(?: \w+)?\W{0,3}[:：]/i;

export function listsOf({ goal, doing, next, stillOpen, issues, rules, lessons }: Current): List[] {
  const newest = issues.reduce((most, { order }) => Math.max(most, order), 0);
  const isCarried = ({ entry, order }: Item): boolean => entry !== undefined && order < newest;
  const remembered = issues.filter((issue) => !isForgotten(issue));
  const [known, carried] = [remembered.filter((issue) => !isCarried(issue)), remembered.filter(isCarried)];
  const ranked = known.toSorted((a, b) => b.order - a.order);
  return [
    { label: 'Goal', share: 'goal', noun: 'goal', items: goal },
    { label: 'In progress', share: 'doing', noun: 'step', items: doing, showsAge: 'if old' },
    { label: 'Next', share: 'next', noun: 'step', items: next, showsAge: 'always' },
    { label: 'Known issues', share: 'issues', noun: 'issue', items: known, ranked, showsAge: 'if old' },
    {
      label: 'Issues still open',
      share: 'issues',
      noun: 'issue',
      items: carried,
      firstRank: known.length,
      showsAge: 'always',
    },
    {
      label: 'Still open',
      share: 'stillOpen',
      noun: 'step',
      items: stillOpen.filter((step) => !isForgotten(step)),
      showsAge: 'always',
    },
    { label: 'Rules and how to run things', share: 'rules', noun: 'lesson', ...timeless(rules) },
    { label: 'Lessons and failed approaches', share: 'lessons', noun: 'lesson', ...timeless(lessons) },
    {
      label: 'Never closed',
      share: 'earlier',
      noun: 'old',
      items: [...stillOpen, ...issues].filter(isForgotten),
      firstRank: 1e6,
      showsAge: 'always',
    },
  ];
}

function isForgotten({ entry, group, age }: Item): boolean {
  const isInSection = !entry && (!group || isProperHeading(group.node));
  return !isInSection && (age ?? 0) > FORGOTTEN_SESSIONS;
}

/**
 * What stands outside the log was put there to be kept, so it comes first, and of that, how to run things. Such a list
 * has its basics at the top and its news at the end, so a cut takes from its middle.
 */
function timeless(items: readonly Item[]): Pick<List, 'items' | 'ranked'> {
  const kept = items.filter(({ entry }) => !entry);
  const logged = items
    .filter(({ entry }) => entry)
    .sort((a, b) => b.order - a.order || (b.entry?.node.first ?? 0) - (a.entry?.node.first ?? 0));
  const fromBothEnds = kept.flatMap((_, index) => kept.at(index % 2 ? -(index + 1) / 2 : index / 2) ?? []);
  const commands = new Set(fromBothEnds.filter(({ raw }) => COMMAND.test(raw.slice(0, 300))));
  return {
    items: [...kept, ...logged],
    ranked: [...commands, ...fromBothEnds.filter((item) => !commands.has(item)), ...logged],
  };
}
