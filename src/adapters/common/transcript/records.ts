// Turns an agent's records, wherever they are stored, into the steps of a conversation.
import { stringAt } from '../../../base/json';
import type { PassageReader, SessionEvent } from '../../events';
import { emptyReading, type Reading } from '../../reading';
import type { Conversation, ModelRequest, Step, StepHead } from '../../sessions';
import { Branches, type TurnNode, type TurnTracker } from './branches';

/** Updates the reading with one record. */
export type Meter = (reading: Reading, record: unknown) => void;

export type RequestReader = (record: unknown) => ModelRequest | undefined;

export interface ConversationFormat {
  /** What the user typed, if the record is a prompt. */
  promptOf(record: unknown): string | undefined;
  /** The events in a record. `calls` collects the tool calls whose results have not been read yet. */
  eventsOf(record: unknown, calls: Map<string, unknown>): SessionEvent[];
  passageReader(): PassageReader;
  /** Creates a function that assigns records to turns, for an agent that keeps the turns that were rewound. */
  turnTracker?(branches: Branches): TurnTracker;
}

export interface RecordFormat {
  meter: Meter;
  /** Absent if the records contain only the usage. */
  conversation?: ConversationFormat;
  /** Absent if the records may leave out some of the model requests. */
  requestReader?(): RequestReader;
  /** By default, a record's time is the date in its `timestamp`. */
  timeOf?(record: unknown): number | undefined;
}

export function headOf(format: RecordFormat, record: unknown): StepHead {
  return {
    time: format.timeOf ? format.timeOf(record) : Date.parse(stringAt(record, 'timestamp') ?? '') || undefined,
    prompt: format.conversation?.promptOf(record),
  };
}

/** Takes a conversation's records in order, and collects what `pick` returns for their steps. */
export class StepCollector<T> {
  private readonly branches = new Branches();
  private readonly reading = emptyReading();
  private readonly calls = new Map<string, unknown>();
  private readonly found: { turn: TurnNode; value: T }[] = [];
  private readonly turnOf: TurnTracker | undefined;
  private readonly passagesOf: PassageReader | undefined;
  private readonly requestOf: RequestReader | undefined;

  constructor(
    private readonly format: RecordFormat,
    private readonly pick: (step: Step) => readonly T[],
  ) {
    this.turnOf = format.conversation?.turnTracker?.(this.branches);
    this.passagesOf = format.conversation?.passageReader();
    this.requestOf = format.requestReader?.();
  }

  add(record: unknown, offset: number | undefined): void {
    const { format, reading, calls } = this;
    format.meter(reading, record);
    const turn = this.turnOf ? this.turnOf(record) : this.branches.head;
    // A record that repeats an earlier one says nothing new, but may change the usage.
    const isRepeated = turn === undefined;
    const { time, prompt } = headOf(format, record);
    const values = this.pick({
      time,
      prompt: isRepeated ? undefined : prompt,
      offset,
      events: isRepeated ? [] : (format.conversation?.eventsOf(record, calls) ?? []),
      reading,
      openCalls: calls.size,
      passages: () => (isRepeated ? [] : (this.passagesOf?.(record) ?? [])),
      source: () => JSON.stringify(record),
      request: () => this.requestOf?.(record),
    });
    for (const value of values) this.found.push({ turn: turn ?? this.branches.head, value });
  }

  result(unreadStart?: string): Conversation<T> {
    const shown = this.branches.shown();
    return {
      shown: this.found.filter(({ turn }) => shown.has(turn)).map(({ value }) => value),
      withdrawn: this.found.filter(({ turn }) => !shown.has(turn)).map(({ value }) => value),
      unreadStart,
    };
  }
}
