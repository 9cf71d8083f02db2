// Where a request is not an extension of the one before it, by the service's rules.
import { HABITS, type Habit } from './habits';
import type { Block, Turn, View } from './view';

export interface Break {
  path: string;
  habit: Habit;
  cause: string;
  instead: string;
}

/**
 * At most one each for `system`, `tools` and `messages`: the first break in a part voids all that follows it.
 * `threaded` are the turns that went to a thread between the two.
 */
export function findBreaks(before: View, after: View, threaded: readonly Turn[] = []): Break[] {
  const inMessages = messagesBreak(before, after) ?? replayBreak(threaded, after);
  return [systemBreak(before, after), toolsBreak(before, after), inMessages].filter((found) => found !== undefined);
}

/** It begins anew and holds no reply, so there is no thinking in it to lose. */
export function isFreshStart(before: View, { turns }: View): boolean {
  const hasReply = (among: Turn[]): boolean => among.some(({ role }) => role === 'assistant');
  return !hasReply(turns) && (hasReply(before.turns) || !isSame(before.turns[0], turns[0]));
}

/** A request that replays a thread must hold what was sent to it. */
function replayBreak(sent: readonly Turn[], { turns }: View): Break | undefined {
  const lost = sent.find((turn) => !turns.some(({ blocks }) => isPartOf(turn.blocks, blocks)));
  return lost && turns.some(({ role }) => role === 'assistant') && !turns.some(compactionIn)
    ? breakAt('messages', 'message-edited')
    : undefined;
}

function breakAt(path: string, habit: Habit, tool?: string): Break {
  const [cause, instead] = HABITS[habit];
  return { path, habit, cause: tool === undefined ? cause : `${cause.slice(0, -1)}: ${tool}.`, instead };
}

function systemBreak({ system: before }: View, { system: after }: View): Break | undefined {
  if (before === after) return undefined;
  const shape = (text: string): string => text.replace(/\d+(?:[.,]\d+)*/g, '0');
  return breakAt('system', shape(before) === shape(after) ? 'value-in-system' : 'system-changed');
}

function toolsBreak(before: View, after: View): Break | undefined {
  const [old = [], now = []] = [before, after].map(({ tools }) =>
    tools.filter(({ name, isDeferred }) => !isDeferred || before.referenced.has(name)),
  );
  const twinOf = (name: string, among: View['tools']): string | undefined =>
    among.find((tool) => tool.name === name)?.text;
  const removed = old.find(({ name }) => twinOf(name, now) === undefined);
  const changed = now.find(({ name, text }) => twinOf(name, old) !== text);
  if (removed) return breakAt('tools', 'tool-removed', removed.name);
  if (changed) return breakAt('tools', twinOf(changed.name, old) ? 'tool-reworded' : 'tool-added', changed.name);
  return now.some(({ text }, index) => text !== old[index]?.text) ? breakAt('tools', 'tools-reordered') : undefined;
}

function messagesBreak(before: View, after: View): Break | undefined {
  const [old, now] = [sinceCompaction(before.turns), sinceCompaction(after.turns)];
  const summary = compactionIn(now[0]);
  if (summary && summary.text !== compactionIn(old[0])?.text) {
    // A new summary takes the place of some turns. One that leaves them all is the old one, edited.
    const keepsAll = old.length > 1 && old.every((turn, at) => at === 0 || isSame(turn, now[at]));
    return compactionIn(old[0]) && keepsAll ? breakAt(turnPath(summary), 'message-edited') : undefined;
  }

  // A reply that held nothing but thinking is gone once that is left out.
  const [said = [], saying = []] = [old, now].map((turns) =>
    turns.filter(({ role, blocks }) => role !== 'assistant' || blocks.length > 0),
  );
  const index = said.findIndex((turn, at) => {
    const twin = saying[at];
    const isStillOpen = at === saying.length - 1 && at === said.length - 1 && turn.role === 'user';
    return !isSame(turn, twin) && !(isStillOpen && isPartOf(turn.blocks, twin?.blocks ?? []));
  });
  const turn = said[index];
  if (!turn) return thinkingBreak(old, now, saying.slice(said.length));
  const habit = before.effort === after.effort ? habitAt(said.slice(index), saying.slice(index)) : 'effort-changed';
  return breakAt(saying[index]?.path ?? turn.path, habit);
}

/** The service ignores what precedes the last summary that it made. */
function sinceCompaction(turns: Turn[]): Turn[] {
  const last = turns.map((turn) => compactionIn(turn) !== undefined).lastIndexOf(true);
  return turns.slice(Math.max(0, last));
}

function compactionIn(turn: Turn | undefined): Block | undefined {
  return turn?.blocks.find(({ type }) => type === 'compaction');
}

/** Both lists start at the first turn that differs. */
function habitAt([old, ...oldRest]: Turn[], [now, ...nowRest]: Turn[]): Habit {
  if (!old || !now) return 'history-trimmed';
  const goesOn = !oldRest[0] || isSame(oldRest[0], nowRest[0]);
  const isLastReminder = oldRest.length === 0 && old.role !== 'assistant' && now.role === 'assistant';
  if ((old.role === 'system' && now.role !== 'system') || isLastReminder) return 'reminder-removed';
  if (old.role === now.role && goesOn) return habitWithin(old, now);
  if (nowRest.some((turn) => isSame(turn, old))) return 'message-inserted';
  const survivor = [now, ...nowRest].findIndex((turn) => oldRest.some((kept) => isSame(kept, turn)));
  const isInPlace = survivor > 0 && isSame(oldRest[survivor - 1], nowRest[survivor - 1]);
  return isInPlace && old.role === now.role ? habitWithin(old, now) : 'history-trimmed';
}

function habitWithin(old: Turn, now: Turn): Habit {
  const lost = old.blocks.filter(({ text }) => !now.blocks.some((block) => block.text === text));
  const isShortened = isPartOf(now.blocks, old.blocks) || isCutFrom(old, now);
  if (lost.some(({ type }) => type === 'tool_result')) return 'result-trimmed';
  return old.role !== 'assistant' && lost.length > 0 && isShortened ? 'reminder-removed' : 'message-edited';
}

/** The words that remain of a text are its start or its end, as when a reminder was pasted on. */
function isCutFrom(old: Turn, now: Turn): boolean {
  const [whole = '', part = ''] = [old, now].map(({ blocks }) => blocks.map(({ words }) => words).join(''));
  return part !== '' && (whole.startsWith(part) || whole.endsWith(part));
}

/** The turns agree but for their thinking. `added` are the turns that the later request brings. */
function thinkingBreak(old: Turn[], now: Turn[], added: Turn[]): Break | undefined {
  const run = old.flatMap(({ thinking }) => thinking);
  const sent = now.flatMap(({ thinking }) => thinking);
  const isKnown = ({ text }: Block): boolean => run.some((block) => block.text === text);
  const isSent = ({ text }: Block): boolean => sent.some((block) => block.text === text);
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

function turnPath({ path }: Block): string {
  return path.replace(/\.content\.\d+$/, '');
}

function isSame(a: Turn | undefined, b: Turn | undefined): boolean {
  if (!a || !b) return false;
  return a.head === b.head && a.blocks.length === b.blocks.length && isPartOf(a.blocks, b.blocks);
}

/** All of `part` is in `whole`, in the same order. */
function isPartOf(part: readonly Block[], whole: readonly Block[]): boolean {
  return whole.reduce((found, { text }) => (text === part[found]?.text ? found + 1 : found), 0) === part.length;
}
