// The plugin's hook calls. It sends the common protocol's input, and takes plain text as the answer.
import type { AgentId } from '../agent';
import { parseCommonInput } from '../common/hook-protocol';
import { glanceAtEnd } from '../common/transcript/glance';
import type { Hooks } from '../hooks';
import { markOf } from './records';
import { meter } from './usage';

export const opencodeHooks = pluginHooks('opencode');

export function pluginHooks(agent: AgentId): Hooks {
  const plain = (text: string): string => text;
  return {
    agent,
    connector: agent,
    recognises: (_input, isNamed) => isNamed,
    parse: (input) => parseCommonInput(input),
    answers: { start: plain, prompt: plain, tool: plain, compact: plain, stop: plain },
    glance: glanceAtEnd(meter, markOf('compaction')),
  };
}
