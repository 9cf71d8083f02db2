// Lessons and rules as lines that are understood without the notes around them.
import { descendants, type Node } from '../outline/node';
import type { Item, Progress } from './read';

export interface Lesson {
  raw: string;
  line: number;
  isRule: boolean;
}

/** The latest first. */
export function lessonsOf({ lessons, rules, log }: Progress): Lesson[] {
  const rankOf = ({ entry }: Item): number => (entry && log.places.get(entry)?.rank) ?? 0;
  return [...lessons, ...rules]
    .sort((a, b) => rankOf(b) - rankOf(a))
    .map(({ node, raw, line, kind, group }) => ({
      raw: [
        kind === 'rule' && group && group.node !== node && group.node.raw,
        node.table ? cellsOf(node.table) : raw,
        ...descendants(node).map((detail) => detail.raw),
      ]
        .filter(Boolean)
        .join(' — '),
      line,
      isRule: kind !== 'lesson',
    }));
}

function cellsOf({ header, cells }: NonNullable<Node['table']>): string {
  return cells.map((cell, index) => (header[index] ? `${header[index]}: ${cell}` : cell)).join(', ');
}
