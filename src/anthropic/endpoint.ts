// The model that Baton's own requests go to.

export const DEFAULT_MODEL = 'claude-sonnet-5-6';
/** The smallest window of a current model. */
export const ASSUMED_WINDOW = 200_000;

export interface Endpoint {
  baseUrl: string;
  model: string;
  key: string;
}
