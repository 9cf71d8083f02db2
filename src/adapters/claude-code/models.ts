// What a model's name says about its window. Providers add a region, a date or a version to the name.

/** Models with a 1M window that compact at 400k. */
export const COMPACTING_MODELS = /(?:opus-(?:4-[78]|5)|(?:sonnet|haiku|fable|mythos)-5)(?!\d)/;
/** Models with a 200k window, or 1M when asked for as `[1m]`. */
export const SMALL_MODELS = /(?:opus|sonnet|haiku)-4(?!\d)|claude-3/;

export function withoutSuffix(model: string): string {
  return model.replace(/\[1m\]$/i, '');
}

/** Unless a window is set, such a model compacts only once the API refuses a request as too long. */
export function compactsOnlyWhenFull(model: string): boolean {
  if (COMPACTING_MODELS.test(model) || !SMALL_MODELS.test(model)) return false;
  return model !== withoutSuffix(model) || !model.includes('-4-6');
}

/** Those of `names` that mean this model, the most exact first. An alias such as `opus` means its whole family. */
export function namesOfModel(model: string, names: readonly string[]): string[] {
  const plain = plainName(model);
  const family = /^claude-([a-z]+)-/.exec(plain)?.[1];
  return [
    ...names.filter((name) => name === plain),
    ...names.filter((name) => plainName(name) === plain),
    ...names.filter((name) => plainName(name) === family),
  ];
}

function plainName(model: string): string {
  const name = withoutSuffix(model).toLowerCase();
  return /claude-(?:[a-z]+-\d+(?:-[1-9]\d?(?!\d))?|3(?:-\d)?-[a-z]+)/.exec(name)?.[0] ?? name;
}
