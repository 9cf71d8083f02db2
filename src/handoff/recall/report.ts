// A recall in words, for a terminal or an agent.
import type { Line } from '../../base/message';
import { quoted } from '../../base/text';
import { shortId } from '../../git/history';
import { problemLines } from '../report';
import type { Hit } from './hit';
import type { Recalled } from './recall';

export function recallLines({ hits, hasMore, missing, problems }: Recalled): Line[] {
  const words = missing.map((word) => quoted(word, 60)).join(' or ');
  if (hits.length === 0) {
    return [...problemLines(problems), `Nothing in the notes, decisions or history matches ${words}. Try other words.`];
  }
  return [
    ...problemLines(problems),
    missing.length > 0 && `Nothing matches ${words}. These have the other words.\n`,
    hits.map(describeHit).join('\n\n'),
    hasMore && '\nThere are more. Add a word, or raise the limit.',
  ];
}

function describeHit({ text, source, line, commit, date, heading, status, deleted }: Hit): string {
  const id = commit === null ? '' : ` ${deleted === null ? '' : 'at '}${shortId(commit)}`;
  const remarks = [deleted && `deleted ${deleted}`, status, heading && `under ${quoted(heading, 200)}`];
  const head = [line === null ? source + id : `${source}:${line}`, ...remarks].filter(Boolean).join(', ');
  return [`${date ?? 'Undated'}  ${head}`, ...text.split('\n').map((part) => `> ${part}`)].join('\n');
}
