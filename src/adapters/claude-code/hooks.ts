// Claude Code's hook calls. Other agents run the hooks in its settings too, with input of nearly the same shape.
import path from 'node:path';
import { at, stringAt } from '../../base/json';
import { addContext, blockStop, parseCommonInput, withSystemMessage } from '../common/hook-protocol';
import { glanceAtEnd } from '../common/transcript/glance';
import { resolveHome } from '../home';
import type { Hooks } from '../hooks';
import { HOME } from './settings';
import { COMPACTION_MARK, meter } from './usage';

export const claudeHooks: Hooks = {
  agent: 'claude-code',
  connector: 'claude-code',
  recognises: (input) => storeOf(input) === 'own' && !hasTime(input),
  mayOwnTranscript: (input) => storeOf(input) === undefined && !hasTime(input),
  parse(input) {
    const call = parseCommonInput(input);
    const { CLAUDE_PROJECT_DIR: startFolder, BATON_RELAYED_FROM: relayedFrom } = process.env;
    return call && { ...call, startFolder: startFolder || undefined, relayedFrom };
  },
  answers: { start: addContext, prompt: addContext, tool: addContext, compact: (text) => text, stop: blockStop },
  tellUser: withSystemMessage,
  glance: glanceAtEnd(meter, COMPACTION_MARK),
};

/** Its calls carry no time, unlike those of most agents that borrow its hooks. */
function hasTime(input: unknown): boolean {
  return at(input, 'timestamp') !== undefined;
}

/** Whose `projects` folder the transcript is in. Some agents copy that layout. */
function storeOf(input: unknown): 'own' | 'foreign' | undefined {
  const projects = path.resolve(stringAt(input, 'transcript_path') ?? '/', '../..');
  if (path.basename(projects) !== 'projects') return undefined;
  const home = path.dirname(projects);
  return path.basename(home).includes('claude') || path.relative(home.normalize(), resolveHome(HOME).normalize()) === ''
    ? 'own'
    : 'foreign';
}
