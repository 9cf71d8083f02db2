export const OLDEST_NODE = '20.10';

export function isNewEnough(version: string): boolean {
  const rank = (text: string): number => parseInt(text) * 1000 + parseInt(text.split('.')[1] ?? '0');
  return rank(version) >= rank(OLDEST_NODE);
}
