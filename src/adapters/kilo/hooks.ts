import { pluginHooks } from '../opencode/hooks';

export const kiloHooks = pluginHooks('kilo');
