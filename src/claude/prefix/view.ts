// A request as the service sees it when it checks thinking against what came before.
import { arrayAt, at, isRecord, stringAt } from '../../base/json';

export interface Block {
  type: string;
  /** Equal for blocks that the service takes for the same. */
  text: string;
  /** What a text block says. */
  words: string;
  /** Its place in the request, such as `messages.3.content.0`. */
  path: string;
}

export interface Turn {
  path: string;
  role: string;
  /** All but its content, such as `clear_at`. */
  head: string;
  /** Without thinking, which has rules of its own. */
  blocks: Block[];
  /** `beside` is the block that follows it in its turn, thinking aside. */
  thinking: (Block & { beside: string | undefined })[];
}

export interface View {
  system: string;
  tools: { name: string; text: string; isDeferred: boolean }[];
  turns: Turn[];
  /** The tools that its messages refer to. */
  referenced: Set<string>;
  effort: string | undefined;
}

export function viewOf(request: unknown): View {
  const referenced = new Set<string>();
  const turns = arrayAt(request, 'messages').map((message, index) => turnOf(message, `messages.${index}`, referenced));
  return {
    system: canonical(blocksOf(at(request, 'system')).map((block) => significant(block, referenced))),
    tools: arrayAt(request, 'tools').map((tool) => ({
      name: stringAt(tool, 'name') ?? stringAt(tool, 'type') ?? '',
      text: canonical(significant(tool, referenced)),
      isDeferred: at(tool, 'defer_loading') === true,
    })),
    turns,
    referenced,
    effort: stringAt(request, 'output_config', 'effort'),
  };
}

/** JSON with its keys in order. */
export function canonical(value: unknown): string {
  return JSON.stringify(value, (_, part: unknown) =>
    isRecord(part) ? Object.fromEntries(Object.entries(part).sort(([a], [b]) => (a < b ? -1 : 1))) : part,
  );
}

function turnOf(message: unknown, path: string, referenced: Set<string>): Turn {
  const all = blocksOf(at(message, 'content')).map((block, index) => ({
    type: stringAt(block, 'type') ?? '',
    text: canonical(significant(block, referenced)),
    words: stringAt(block, 'text') ?? '',
    path: `${path}.content.${index}`,
  }));
  const isThinking = ({ type }: Block): boolean => type === 'thinking' || type === 'redacted_thinking';
  return {
    path,
    role: stringAt(message, 'role') ?? '',
    head: canonical({ ...(isRecord(message) && message), content: undefined, cache_control: undefined }),
    blocks: all.filter((block) => !isThinking(block)),
    thinking: all.flatMap((block, index) =>
      isThinking(block) ? [{ ...block, beside: all.slice(index).find((next) => !isThinking(next))?.text }] : [],
    ),
  };
}

/** A string is short for one text block, and must become one to take a `cache_control`. */
function blocksOf(content: unknown): unknown[] {
  return typeof content === 'string' ? [{ type: 'text', text: content }] : arrayAt(content);
}

/** `cache_control` goes only where the API reads it as such. In a tool's input or schema it is data. */
function significant(block: unknown, referenced: Set<string>): unknown {
  if (!isRecord(block)) return block;
  for (const reference of [block, block.tool]) {
    if (stringAt(reference, 'type') !== 'tool_reference') continue;
    referenced.add(stringAt(reference, 'name') ?? stringAt(reference, 'tool_name') ?? '');
  }
  if (block.type === 'tool_use') referenced.add(stringAt(block, 'name') ?? '');
  const nests = block.type === 'tool_result' || Array.isArray(block.content);
  const content = nests ? blocksOf(block.content).map((part) => significant(part, referenced)) : block.content;
  const source = block.type === 'document' ? significant(block.source, referenced) : block.source;
  return { ...block, content, source, cache_control: undefined };
}
