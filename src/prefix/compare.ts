// Finds where a request does not extend the one before it, by the service's rules, and says what to do instead.
import { msg, type Text } from '../base/message';
import type { ContentBlock, RequestTurn, RequestView } from './view';

const FIXED_SYSTEM = msg`Keep \`system\` fixed, and append a system message with what has changed.`;
const TOOL_CHANGES = msg`Keep \`tools\` as the conversation began, and append a system message with \`tool_addition\` or \`tool_removal\`.`;
const SERVER_SIDE = msg`Use server compaction or context editing, or begin a fresh conversation.`;
const APPEND = msg`Store each message as it was sent or received, resend that copy, and append what is new.`;

const HABITS = {
  'value-in-system': [msg`A value that changes, such as the time or a token count, is in \`system\`.`, FIXED_SYSTEM],
  'system-changed': [msg`\`system\` changed, perhaps because it contains file or task state.`, FIXED_SYSTEM],
  'tool-added': [(tool: string) => msg`A tool was added: ${tool}.`, TOOL_CHANGES],
  'tool-removed': [(tool: string) => msg`A tool was removed: ${tool}.`, TOOL_CHANGES],
  'tool-reworded': [(tool: string) => msg`A tool was reworded: ${tool}.`, TOOL_CHANGES],
  'tools-reordered': [
    msg`The tools were reordered.`,
    msg`Store \`tools\` with the conversation, and resend that copy.`,
  ],
  'reminder-removed': [
    msg`A reminder was added for one turn and then removed.`,
    msg`Send it as a turn-scoped system message, with \`clear_at: "next_user_message"\`, and leave it in place.`,
  ],
  'result-trimmed': [msg`An earlier tool result was trimmed or rewritten in the client.`, SERVER_SIDE],
  'history-trimmed': [msg`Earlier turns were trimmed or summarised in the client.`, SERVER_SIDE],
  'effort-changed': [
    msg`The conversation was rebuilt to change its effort.`,
    msg`Set the effort per message: append a system message with \`output_config.effort\`.`,
  ],
  'message-inserted': [msg`A message was inserted before the end.`, APPEND],
  'message-edited': [msg`An earlier message was edited.`, APPEND],
  'thinking-dropped': [
    msg`A thinking block was dropped from the middle.`,
    msg`Keep the run of thinking blocks unbroken, empty ones too. Only the oldest, the newest or all may be left out.`,
  ],
  'thinking-edited': [
    msg`A thinking block was changed.`,
    msg`Resend thinking blocks as they came, with their signatures.`,
  ],
} as const satisfies Record<string, [cause: Text | ((tool: string) => Text), instead: Text]>;

export type Habit = keyof typeof HABITS;

export interface PrefixBreak {
  path: string;
  habit: Habit;
  cause: Text;
  instead: Text;
}

/**
 * Reports at most one break each for `system`, `tools` and `messages`, since a break invalidates all that follows it.
 * `threaded` are the turns that were sent to a thread between the two requests.
 */
export function findBreaks(before: RequestView, after: RequestView, threaded: RequestTurn[] = []): PrefixBreak[] {
  const inMessages = messagesBreak(before, after) ?? replayBreak(threaded, after);
  return [systemBreak(before, after), toolsBreak(before, after), inMessages].filter((found) => found !== undefined);
}

/** Whether the request starts a new conversation. It contains no reply, so it has no thinking to lose. */
export function isFreshStart(before: RequestView, { turns }: RequestView): boolean {
  const hasReply = (among: RequestTurn[]): boolean => among.some(({ role }) => role === 'assistant');
  return !hasReply(turns) && (hasReply(before.turns) || !isSame(before.turns[0], turns[0]));
}

/** A request that replays a thread must contain every turn that was sent to the thread. */
function replayBreak(sent: readonly RequestTurn[], { turns }: RequestView): PrefixBreak | undefined {
  const lost = sent.find((turn) => !turns.some(({ blocks }) => isPartOf(turn.blocks, blocks)));
  return lost && turns.some(({ role }) => role === 'assistant') && !turns.some(compactionIn)
    ? breakAt('messages', 'message-edited')
    : undefined;
}

function breakAt(path: string, habit: Habit, tool = ''): PrefixBreak {
  const [cause, instead] = HABITS[habit];
  return { path, habit, cause: typeof cause === 'function' ? cause(tool) : cause, instead };
}

function systemBreak({ system: before }: RequestView, { system: after }: RequestView): PrefixBreak | undefined {
  if (before === after) return undefined;
  const shape = (text: string): string => text.replace(/\d+(?:[.,]\d+)*/g, '0');
  return breakAt('system', shape(before) === shape(after) ? 'value-in-system' : 'system-changed');
}

function toolsBreak(before: RequestView, after: RequestView): PrefixBreak | undefined {
  const [old = [], now = []] = [before, after].map(({ tools }) =>
    tools.filter(({ name, isDeferred }) => !isDeferred || before.referenced.has(name)),
  );
  const definitionOf = (name: string, among: RequestView['tools']): string | undefined =>
    among.find((tool) => tool.name === name)?.text;
  const removed = old.find(({ name }) => definitionOf(name, now) === undefined);
  const changed = now.find(({ name, text }) => definitionOf(name, old) !== text);
  if (removed) return breakAt('tools', 'tool-removed', removed.name);
  if (changed) return breakAt('tools', definitionOf(changed.name, old) ? 'tool-reworded' : 'tool-added', changed.name);
  return now.some(({ text }, index) => text !== old[index]?.text) ? breakAt('tools', 'tools-reordered') : undefined;
}

function messagesBreak(before: RequestView, after: RequestView): PrefixBreak | undefined {
  const [old, now] = [sinceCompaction(before.turns), sinceCompaction(after.turns)];
  const summary = compactionIn(now[0]);
  if (summary && summary.text !== compactionIn(old[0])?.text) {
    // A new summary replaces some turns. If all turns remain, the old summary was edited.
    const keepsAll = old.length > 1 && old.every((turn, at) => at === 0 || isSame(turn, now[at]));
    return compactionIn(old[0]) && keepsAll ? breakAt(turnPath(summary), 'message-edited') : undefined;
  }

  // Ignores replies that contained only thinking, since a request that omits thinking omits them too.
  const [said = [], saying = []] = [old, now].map((turns) =>
    turns.filter(({ role, blocks }) => role !== 'assistant' || blocks.length > 0),
  );
  const index = said.findIndex((turn, at) => {
    const counterpart = saying[at];
    const isStillOpen = at === saying.length - 1 && at === said.length - 1 && turn.role === 'user';
    return !isSame(turn, counterpart) && !(isStillOpen && isPartOf(turn.blocks, counterpart?.blocks ?? []));
  });
  const turn = said[index];
  if (!turn) return thinkingBreak(old, now, saying.slice(said.length));
  const habit = before.effort === after.effort ? habitAt(said.slice(index), saying.slice(index)) : 'effort-changed';
  return breakAt(saying[index]?.path ?? turn.path, habit);
}

/** The service ignores what precedes the last summary that it made. */
function sinceCompaction(turns: RequestTurn[]): RequestTurn[] {
  const last = turns.map((turn) => compactionIn(turn) !== undefined).lastIndexOf(true);
  return turns.slice(Math.max(0, last));
}

function compactionIn(turn: RequestTurn | undefined): ContentBlock | undefined {
  return turn?.blocks.find(({ type }) => type === 'compaction');
}

/** Both lists start at the first turn that differs. */
function habitAt([old, ...oldRest]: RequestTurn[], [now, ...nowRest]: RequestTurn[]): Habit {
  if (!old || !now) return 'history-trimmed';
  const isRestAligned = !oldRest[0] || isSame(oldRest[0], nowRest[0]);
  const isLastReminder = oldRest.length === 0 && old.role !== 'assistant' && now.role === 'assistant';
  if ((old.role === 'system' && now.role !== 'system') || isLastReminder) return 'reminder-removed';
  if (old.role === now.role && isRestAligned) return habitWithin(old, now);
  if (nowRest.some((turn) => isSame(turn, old))) return 'message-inserted';
  const survivor = [now, ...nowRest].findIndex((turn) => oldRest.some((kept) => isSame(kept, turn)));
  const isInPlace = survivor > 0 && isSame(oldRest[survivor - 1], nowRest[survivor - 1]);
  return isInPlace && old.role === now.role ? habitWithin(old, now) : 'history-trimmed';
}

function habitWithin(old: RequestTurn, now: RequestTurn): Habit {
  const lost = old.blocks.filter(({ text }) => !now.blocks.some((block) => block.text === text));
  const isShortened = isPartOf(now.blocks, old.blocks) || isCutFrom(old, now);
  if (lost.some(({ type }) => type === 'tool_result')) return 'result-trimmed';
  return old.role !== 'assistant' && lost.length > 0 && isShortened ? 'reminder-removed' : 'message-edited';
}

/** Whether the new text is the start or the end of the old one, as when an attached reminder was removed. */
function isCutFrom(old: RequestTurn, now: RequestTurn): boolean {
  const [whole = '', part = ''] = [old, now].map(({ blocks }) => blocks.map(({ words }) => words).join(''));
  return part !== '' && (whole.startsWith(part) || whole.endsWith(part));
}

/** For turns that differ only in their thinking. `added` are the new turns of the later request. */
function thinkingBreak(old: RequestTurn[], now: RequestTurn[], added: RequestTurn[]): PrefixBreak | undefined {
  const run = old.flatMap(({ thinking }) => thinking);
  const sent = now.flatMap(({ thinking }) => thinking);
  const isKnown = ({ text }: ContentBlock): boolean => run.some((block) => block.text === text);
  const isSent = ({ text }: ContentBlock): boolean => sent.some((block) => block.text === text);
  const edited = sent.find((block) => !isKnown(block) && run.some((lost) => lost.path === block.path && !isSent(lost)));
  if (edited) return breakAt(turnPath(edited), 'thinking-edited');
  const earlier = now.filter((turn) => !added.includes(turn)).flatMap(({ thinking }) => thinking);
  const moved = earlier.find(
    (block) => isKnown(block) && !run.some((own) => own.text === block.text && own.beside === block.beside),
  );
  if (moved) return breakAt(turnPath(moved), 'message-edited');
  const whole = [...run, ...added.flatMap(({ thinking }) => thinking)];
  const kept = whole.map(isSent);
  const gap = whole[kept.indexOf(false, kept.indexOf(true))];
  const isInside = gap && kept.includes(true) && whole.indexOf(gap) < kept.lastIndexOf(true);
  return isInside ? breakAt(turnPath(gap), 'thinking-dropped') : undefined;
}

function turnPath({ path }: ContentBlock): string {
  return path.replace(/\.content\.\d+$/, '');
}

function isSame(a: RequestTurn | undefined, b: RequestTurn | undefined): boolean {
  if (!a || !b) return false;
  return a.head === b.head && a.blocks.length === b.blocks.length && isPartOf(a.blocks, b.blocks);
}

/** All of `part` is in `whole`, in the same order. */
function isPartOf(part: readonly ContentBlock[], whole: readonly ContentBlock[]): boolean {
  return whole.reduce((found, { text }) => (text === part[found]?.text ? found + 1 : found), 0) === part.length;
}
