/** FNV-1a, for where a hash need not be secure. Loading `node:crypto` would take a hook as long as all of its work. */
export function checksum(text: string): number {
  let sum = 0x811c9dc5;
  for (let index = 0; index < text.length; index++) sum = Math.imul(sum ^ text.charCodeAt(index), 0x01000193);
  return sum >>> 0;
}
