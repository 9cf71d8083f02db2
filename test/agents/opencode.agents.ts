import { agentWithPlugin } from './support/opencode';

describe('the real OpenCode, connected', () => agentWithPlugin('opencode'));
