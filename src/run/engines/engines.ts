import type { EngineId } from '../../journal/run-records';
import { api } from './api/engine';
import { claude } from './claude';
import { codex } from './codex';
import type { Engine } from './engine';

export const ENGINES: Record<EngineId, Engine> = { claude, codex, api };
