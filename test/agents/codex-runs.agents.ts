import { runOn } from './support/run-story';

describe('a run on the real Codex', () => runOn('codex'));
