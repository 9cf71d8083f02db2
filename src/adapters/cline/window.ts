// The size at which Cline compacts. Its catalogue of models is compiled into it, so the size is known only if a
// settings file has the model's limits. Otherwise Baton assumes a small one, so that the warning is never late.
import path from 'node:path';
import { at, isRecord, numberAt, stringAt } from '../../base/json';
import { msg } from '../../base/message';
import { jsonOf } from '../common/files';
import type { Reading } from '../reading';
import type { WindowSize } from '../sessions';
import { dataFolder } from './store';

/** Cline compacts at this share of the model's input limit. */
const COMPACTS_AT = 0.9;
/** The share of the window that it takes as the input limit, if the model states none. */
const INPUT_SHARE = 0.9;

/** The usual input limits in the catalogue. */
const USUAL_LIMITS = [128_000, 200_000, 400_000, 1_048_576];
/** Their models have at least the second. */
const LARGE_FAMILIES = /claude|gemini|gpt-[5-9]/i;

export function windows({ model }: Reading, home: string): WindowSize[] {
  if (model === null) return [];
  const [providers, models, state] = settingsFiles(home);
  return [
    ...sizesIn(providers, providerLimits(jsonOf(providers), model)),
    ...sizesIn(
      models,
      providersIn(jsonOf(models)).map((provider) => at(provider, 'models', model)),
    ),
    ...sizesIn(state, selectedModels(jsonOf(state), model)),
    ...USUAL_LIMITS.slice(LARGE_FAMILIES.test(model) ? 1 : 0).map(assumed),
  ];
}

function assumed(limit: number): WindowSize {
  const detail = msg`assumed, since Cline does not store it; if the model has more, set contextWindow for “cline”`;
  return { size: Math.round(limit * COMPACTS_AT), source: 'assumed', detail, isSoft: true };
}

/** Earlier files take precedence. */
export function settingsFiles(home: string): [string, string, string] {
  const data = dataFolder(home);
  const providers = process.env.CLINE_PROVIDER_SETTINGS_PATH?.trim() || path.join(data, 'settings', 'providers.json');
  return [providers, path.join(path.dirname(providers), 'models.json'), path.join(data, 'globalState.json')];
}

/** These settings contain keys too, so only the one number is taken from them. */
function providerLimits(settings: unknown, model: string): unknown[] {
  return providersIn(settings)
    .filter((provider) => stringAt(provider, 'settings', 'model') === model)
    .map((provider) => ({ maxInputTokens: numberAt(provider, 'settings', 'contextWindow') }));
}

function providersIn(settings: unknown): unknown[] {
  const providers = at(settings, 'providers');
  return isRecord(providers) ? Object.values(providers) : [];
}

/** For some providers, the extension keeps the catalogue's entry beside the id of the selected model. */
function selectedModels(state: unknown, model: string): unknown[] {
  return Object.entries(isRecord(state) ? state : {})
    .filter(([key, value]) => value === model && key.endsWith('ModelId'))
    .map(([key]) => at(state, key.replace(/Id$/, 'Info')));
}

/** If providers differ about a model, the smallest size comes first, so that the warning is never late. */
function sizesIn(file: string, entries: unknown[]): WindowSize[] {
  const detail = msg`where Cline compacts: 90% of the model’s input limit in ${path.basename(file)}`;
  return entries
    .map(inputLimit)
    .filter((limit) => limit > 0)
    .sort((a, b) => a - b)
    .map((limit) => ({ size: Math.round(limit * COMPACTS_AT), source: 'setting', detail, isSoft: true }));
}

function inputLimit(entry: unknown): number {
  const [window, input] = [numberAt(entry, 'contextWindow'), numberAt(entry, 'maxInputTokens')];
  return input ? Math.min(input, window || input) : (window ?? 0) * INPUT_SHARE;
}
