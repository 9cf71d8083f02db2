// Cuts a long file between its sections, so that a search parses only those that hold a word.
import { countMatches } from '../../base/text';

export interface Chunk {
  text: string;
  /** The number of lines above it. */
  firstLine: number;
}

const LONG_FILE = 128 * 1024;
const SHORTEST = 4 * 1024;
const LONGEST = 32 * 1024;
/** What a chunk may begin with, the best first. */
const BEGINNINGS = [/\n(?=##? )/, /\n(?=### )/, /(?<=\n)\n(?=\S)/, /\n(?=\S)/];

export function chunksOf(whole: string): Chunk[] {
  if (whole.length < LONG_FILE) return [{ text: whole, firstLine: 0 }];
  const text = whole.replace(/\r\n?/g, '\n');
  const chunks: Chunk[] = [];
  for (let [start, firstLine] = [0, 0]; start < text.length;) {
    const chunk = text.slice(start, endOfChunk(text, start));
    chunks.push({ text: chunk, firstLine });
    start += chunk.length;
    firstLine += countMatches(chunk, /\n/g);
  }
  return chunks;
}

function endOfChunk(text: string, start: number): number {
  const reach = text.slice(start + SHORTEST, start + LONGEST);
  for (const beginning of start + LONGEST < text.length ? BEGINNINGS : []) {
    const at = reach.search(beginning);
    if (at >= 0) return start + SHORTEST + at + 1;
  }
  return text.length;
}
