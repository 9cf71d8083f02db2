// The model requests of a transcript, each once, although an agent may write several records for one.
import type { ModelRequest, Step } from '../adapters/sessions';
import { sum } from '../base/aggregate';

export interface TimedRequest extends ModelRequest {
  time: number;
}

export class RequestLog {
  private readonly requests = new Map<string | number, TimedRequest>();
  private lastTime: number | undefined;

  /** Call it for every step, in order. */
  add(step: Step): void {
    const request = step.request?.();
    this.lastTime = step.time ?? this.lastTime;
    if (!request || this.lastTime === undefined) return;
    const key = request.id ?? this.requests.size;
    const earlier = this.requests.get(key);
    // The first record of a streamed reply may not have the count yet.
    if (earlier) earlier.tokens = request.tokens ?? earlier.tokens;
    else this.requests.set(key, { ...request, time: this.lastTime });
  }

  all(): TimedRequest[] {
    return [...this.requests.values()];
  }
}

/** Null if there is no count or one is unknown, because a partial sum would look like a saving. */
export function totalTokens(counts: readonly (number | null)[]): number | null {
  const known = counts.filter((count) => count !== null);
  return known.length > 0 && known.length === counts.length ? sum(known) : null;
}
