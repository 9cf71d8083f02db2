// Codex relays with its own `new_context` tool. The turn goes on, so the model, sandbox and approvals cannot change.
import { stringAt } from '../../base/json';
import { msg } from '../../base/message';
import { firstRecord } from '../common/transcript/json-lines';
import type { RelayRoute } from '../relay';

export const RESET_TOOL = 'new_context';

export const codexRelay: RelayRoute = {
  agent: 'codex',
  trigger: { by: 'tool' },
  instruction: `Call your \`${RESET_TOOL}\` tool at once, and go on there. If you lack it, ask the user to run /clear.`,
  async obstacle({ transcript }) {
    const source = transcript === undefined ? 'exec' : stringAt(await firstRecord(transcript), 'payload', 'source');
    return source === 'exec' ? msg`This is a one-shot run.` : undefined;
  },
};
