import { pluginConnector } from '../opencode/connector';

export const kiloConnector = pluginConnector('kilo', 'Kilo');
