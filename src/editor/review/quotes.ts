// A session's words enter the notes only when a person puts them into the draft.
import type { HandoffDraft } from '../../handoff/prepare';
import type { Activity } from '../../context/activity';
import { inert } from '../../notes/outline/inline';
import { spliceLines } from '../../notes/outline/splice';
import { editNotes } from '../../notes/progress/edit';
import { readProgress } from '../../notes/progress/read';
import { wordingOf } from '../../notes/wording';

/** A shorter request says little without the one before it. */
const LEAST_BYTES = 12;

export interface Quote {
  kind: 'request' | 'lastWords' | 'openTask';
  text: string;
}

export function quotesOf({ digest: { requests, lastWords, openTasks } }: Activity): Quote[] {
  const request = requests.findLast((text) => Buffer.byteLength(text) >= LEAST_BYTES) ?? requests.at(-1);
  return [
    ...(request ? [{ kind: 'request', text: request } as const] : []),
    ...(lastWords ? [{ kind: 'lastWords', text: lastWords } as const] : []),
    ...openTasks.map((text) => ({ kind: 'openTask', text }) as const),
  ];
}

/** An open task becomes a next step. The rest joins the handoff's record, or ends the notes if that has been deleted. */
export function withQuote({ file, facts }: HandoffDraft, notes: string, { kind, text }: Quote): string {
  if (kind === 'openTask') return editNotes(file, notes, { next: [text] }, facts.around).text;
  const { log, outline, language } = readProgress(file, notes, facts.around.history);
  const record = log.newest?.isOwn ? log.newest : undefined;
  const lines = outline.lines.slice(0, record && record.end + 1);
  const items = record ? lines.slice(record.node.first + 1) : [];
  const [marker = '- '] = items.flatMap((line) => /^\s*[-*+] /.exec(line) ?? []);
  const say = wordingOf(language);
  const at = lines.findLastIndex((line) => line.trim()) + 1;
  const line = marker + say(kind) + say('colon') + inert(text);
  return items.includes(line) ? notes : spliceLines(notes, at, 0, [line]);
}
