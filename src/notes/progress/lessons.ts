// Lessons and rules as lines that are understood without the notes around them.
import { descendants, type Node } from '../outline/node';
import type { Current } from './current';
import { rankIn, type Notes } from './timeline';

export interface Lesson {
  raw: string;
  line: number;
  isRule: boolean;
}

/** The latest first. */
export function lessonsOf({ lessons, rules, log }: Notes & Current): Lesson[] {
  return [...lessons, ...rules]
    .sort((a, b) => rankIn(log, b.entry) - rankIn(log, a.entry))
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
