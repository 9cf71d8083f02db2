// What harnesses do that breaks a prefix, and what to do instead.

const FIXED_SYSTEM = 'Keep `system` fixed, and append a system message with what has changed.';
const TOOL_CHANGES =
  'Keep `tools` as the conversation began, and append a system message with `tool_addition` or `tool_removal`.';
const SERVER_SIDE = 'Use server compaction or context editing, or begin a fresh conversation.';
const APPEND = 'Store each message as it was sent or received, resend that copy, and append what is new.';

export const HABITS = {
  'value-in-system': ['A value that changes, such as the time or a token count, is in `system`.', FIXED_SYSTEM],
  'system-changed': ['`system` changed, as when it holds the state of files or of the task.', FIXED_SYSTEM],
  'tool-added': ['A tool was added.', TOOL_CHANGES],
  'tool-removed': ['A tool was removed.', TOOL_CHANGES],
  'tool-reworded': ['A tool was reworded.', TOOL_CHANGES],
  'tools-reordered': ['The tools were reordered.', 'Store `tools` with the conversation, and resend that copy.'],
  'reminder-removed': [
    'A reminder was added for one turn and then removed.',
    'Send it as a turn-scoped system message, with `clear_at: "next_user_message"`, and leave it in place.',
  ],
  'result-trimmed': ['An earlier tool result was trimmed or rewritten in the client.', SERVER_SIDE],
  'history-trimmed': ['Earlier turns were trimmed or summarised in the client.', SERVER_SIDE],
  'effort-changed': [
    'The conversation was rebuilt to change its effort.',
    'Set the effort per message: append a system message with `output_config.effort`.',
  ],
  'message-inserted': ['A message was inserted before the end.', APPEND],
  'message-edited': ['An earlier message was edited.', APPEND],
  'thinking-dropped': [
    'A thinking block was dropped from the middle.',
    'Keep the run of thinking blocks unbroken, empty ones too. Only the oldest, the newest or all may be left out.',
  ],
  'thinking-edited': ['A thinking block was changed.', 'Resend thinking blocks as they came, with their signatures.'],
} as const satisfies Record<string, [cause: string, instead: string]>;

export type Habit = keyof typeof HABITS;
