// Adds a section that the notes lack, under a heading like their others.
import { descendants, isProperHeading, LOOSE, type Node } from '../outline/node';
import { gapUnder, insertBlock, restyle } from '../outline/splice';
import type { Progress } from './read';

/** Writes a heading or label in the manner of `model`. */
export function headingLike({ outline }: Progress, model: Node, label: string): string[] {
  const old = model.field?.label ?? model.raw.replace(/^\W*\*\*|\*\*.*$/g, '');
  if (/^【.*】$/.test(model.raw)) return restyle(outline, model, `【${label}】`);
  const cased = /\p{Lu}{3}/u.test(old) && !/\p{Ll}/u.test(old) ? label.toUpperCase() : label;
  const frame =
    model.field && !isProperHeading(model) ? model.field.lead.trimEnd() : model.raw.includes('**') ? `**${old}**` : old;
  return restyle(
    outline,
    model,
    frame.replace(/^[^\p{L}\p{N}*_]+/u, '').replace(old.replace(/^[^\p{L}\p{N}]+/u, ''), () => cased),
  );
}

export function addSection(
  text: string,
  progress: Progress,
  label: string,
  body: readonly string[],
  where: 'top' | 'bottom',
): string {
  const { outline, groups, log } = progress;
  const records = groups.find(({ kind }) => kind === 'handoffs')?.node;
  const headings = descendants(outline.root).filter(
    (node) => node.type === 'heading' && node.first < (records?.first ?? Infinity),
  );
  const standing = groups
    .filter(
      ({ entry, node }) =>
        !entry && node.type === 'heading' && node !== records && (node !== headings[0] || node.rank > 1),
    )
    .map(({ node }) => node);
  // The highest rank, so that the section does not fall inside the one above it. The title is not a model.
  const model = [...standing, ...headings.slice(1).filter(isProperHeading)].reduce<Node | undefined>(
    (best, node) => (best && best.rank <= Math.max(2, node.rank) ? best : node),
    undefined,
  );
  // A Markdown heading would take in the dated lines of a log below it.
  const isBare =
    !model &&
    ((/\.txt$/i.test(progress.file) && !outline.lines.some((line) => line.startsWith('#'))) ||
      (log.newest !== undefined && log.newest.node.type !== 'heading'));
  const heading = model
    ? [...headingLike(progress, model, label), ...gapUnder(outline, model)]
    : isBare
      ? [`${label}:`]
      : [`## ${label}`, ''];

  const firstSection = headings.find(
    (node) => node.rank > 1 && (node.rank <= (model?.rank ?? 2) || (isBare && node.rank === LOOSE)),
  );
  const above = where === 'top' ? [firstSection, log.entries[0]?.node, records] : [records];
  return insertBlock(text, outline, Math.min(outline.lines.length, ...above.map((node) => node?.first ?? Infinity)), [
    ...heading,
    ...body,
  ]);
}
