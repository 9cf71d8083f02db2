// An outline of the content outside known sections, so that every part of the notes can be reached.
import { clip } from '../../base/text';
import { plainText } from '../outline/inline';
import { isProperHeading, type Node } from '../outline/node';
import { isPlaceholder } from '../vocabulary';
import type { Progress } from './read';

export interface Topic {
  text: string;
  line: number;
  children: Topic[];
}

export function topicsOf(progress: Progress): Topic[] {
  const { groups, outline, log, unsorted } = progress;
  const listed = new Set(groups.filter(({ entry, kind }) => !entry && kind !== 'handoffs').map(({ node }) => node));
  const topic = (node: Node, children: Topic[] = []): Topic => ({
    text: plainText(clip(node.raw, 400)),
    line: node.first + 1,
    children,
  });
  const below = (parent: Node): Topic[] =>
    parent.children
      .filter((node) => node.type === 'heading' && (isProperHeading(node) || parent.rank <= 1))
      .flatMap((node) => (listed.has(node) ? (node.rank === 1 ? below(node) : []) : [topic(node, below(node))]));

  // Skip a title that contains the entire file.
  const tops = outline.root.children.filter((node) => node.type !== 'code');
  const [title] = tops;
  const containsAll = title && tops.length === 1 && title.rank === 1 && title.children.length > 0;
  const scope = containsAll && !log.entries.some(({ node }) => node === title) ? title : outline.root;
  const headings = below(scope);
  const loose = new Set(unsorted.map(({ node }) => node));
  const isShownElsewhere = [progress.done, progress.doing, progress.next, progress.issues].some(
    (items) => items.length > 0,
  );
  const lines = scope.children.filter(
    (node) =>
      node.type !== 'heading' &&
      node.type !== 'code' &&
      !isPlaceholder(node.raw) &&
      (loose.has(node) || !isShownElsewhere),
  );
  return [...(headings.length > 0 ? lines.slice(0, 1) : lines).map((node) => topic(node)), ...headings];
}
