// Decisions that a project keeps under a heading or label of its progress notes.
import { putsDayFirst } from '../dates';
import { makeNode } from '../outline/node';
import type { Progress } from '../progress/read';
import { decisionsIn, type Placed } from './read';

export function decisionsInNotes({ file, groups, outline }: Progress): Placed[] {
  const sections = groups.filter(({ kind }) => kind === 'decisions');
  const dayFirst = sections.length > 0 && (putsDayFirst(outline.lines.join('\n')) ?? false);
  let coveredUpTo = -1;
  return sections.flatMap(({ node, entry }) => {
    // A "Decision:" label inside a section of decisions has been read with that section.
    if (node.first <= coveredUpTo) return [];
    coveredUpTo = node.end;
    const scope = node.field?.value
      ? makeNode('heading', node.first, node.last, '', {
          children: [{ ...node, type: 'item', raw: node.field.value, field: undefined }],
        })
      : node;
    return decisionsIn(file, scope, dayFirst).map((decision) => ({
      ...decision,
      date: decision.date ?? entry?.day ?? null,
    }));
  });
}
