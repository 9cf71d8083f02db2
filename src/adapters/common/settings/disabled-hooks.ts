import { at } from '../../../base/json';
import { msg, type Text } from '../../../base/message';
import { jsonOf } from '../files';

/** Names the settings file that switches all hooks off, if there is one. Later files take precedence. */
export function disabledHooks(agentName: string, files: readonly string[]): Text[] {
  const valueIn = (file: string): unknown => at(jsonOf(file), 'disableAllHooks');
  const deciding = files.findLast((file) => valueIn(file) !== undefined);
  return deciding !== undefined && valueIn(deciding) === true
    ? [msg`${deciding} sets "disableAllHooks", so ${agentName} runs no hook. Remove that.`]
    : [];
}
