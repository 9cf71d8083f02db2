// What Claude drafts from, as one message of a given size.
import { clipMiddle } from '../base/text';

interface Part {
  kind: string;
  text: string;
}

/** Its secrets are masked already. */
export interface Material {
  language: string;
  openSteps: string[];
  decisions: string[];
  /** The first request, where `passages` do not reach back to it. */
  opening: Part | undefined;
  /** Oldest first. */
  passages: Part[];
}

const GAP = '[Earlier work is left out here.]\n';
const OWN_TAGS = /<(?=\/?(?:open_steps|recorded_decisions|transcript|user|agent|call|result|summary)\b)/gi;

/** In about `bytes`: the notes, the first request, and as much of the newest work as fits. */
export function renderMaterial({ openSteps, decisions, opening, passages }: Material, bytes: number): string {
  // No one part may crowd out the rest of a small window.
  const render = ({ kind, text }: Part): string =>
    `<${kind}>\n${clipMiddle(text, bytes / 5).replace(OWN_TAGS, '&lt;')}\n</${kind}>\n`;
  const notes =
    render({ kind: 'open_steps', text: openSteps.join('\n') }) +
    render({ kind: 'recorded_decisions', text: decisions.join('\n') });
  const request = opening ?? passages.find(({ kind }) => kind === 'user');
  const first = request ? render(request) : '';

  let room = bytes - Buffer.byteLength(notes + first);
  const newest: string[] = [];
  for (const text of passages.toReversed().map(render)) {
    room -= Buffer.byteLength(text);
    if (room < 0) break;
    newest.push(text);
  }
  const leftOut = passages.slice(0, passages.length - newest.length);
  const start = opening ?? leftOut.find((part) => part === request);
  const lead = (start ? first : '') + (start || leftOut.length > 0 ? GAP : '');
  return `${notes}<transcript>\n${lead}${newest.reverse().join('')}</transcript>`;
}
