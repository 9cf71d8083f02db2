// Claude Code's hook calls. Other agents run the hooks in its settings too, with input of nearly the same shape.
import path from 'node:path';
import { at } from '../../base/json';
import { addContext, blockStop, parseCommonInput } from '../common/hook-protocol';
import { glanceAtEnd } from '../common/transcript/glance';
import type { Hooks } from '../hooks';
import { COMPACTION_MARK, meter } from './usage';

export const claudeHooks: Hooks = {
  agent: 'claude-code',
  connector: 'claude-code',
  recognises(input) {
    const transcript = at(input, 'transcript_path');
    const isInProjects =
      typeof transcript === 'string'
        ? path.basename(path.resolve(transcript, '../..')) === 'projects'
        : transcript === undefined;
    // Its calls carry no time, unlike those of the agents that borrow its hooks or its layout.
    return isInProjects && at(input, 'hook_event_name') !== undefined && at(input, 'timestamp') === undefined;
  },
  parse(input) {
    const call = parseCommonInput(input);
    return call && { ...call, startFolder: process.env.CLAUDE_PROJECT_DIR || undefined };
  },
  answers: { start: addContext, prompt: addContext, tool: addContext, compact: (text) => text, stop: blockStop },
  glance: glanceAtEnd(meter, COMPACTION_MARK),
};
