import { runOn } from './support/run-story';

describe('a run on the real Claude Code', () => runOn('claude'));
