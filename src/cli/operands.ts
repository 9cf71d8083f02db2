/** The parser drops the `--` that ends Baton's own arguments. `words` is what followed it, if it was there. */
export function splitOperands(operands: readonly string[]): { names: string[]; words: string[] | undefined } {
  const dashes = process.argv.indexOf('--', 2);
  const words = dashes < 0 ? undefined : process.argv.slice(dashes + 1);
  return { names: operands.slice(0, operands.length - (words?.length ?? 0)), words };
}
