/** What happened in a run, as plain data. Times are the driver's own, which no fault moves. */

export interface Span {
  readonly began: number
  readonly ended: number
}

/** A prompt from a chat or the terminal. Its text is unique. For a chat it ends when the bot has dealt with it. */
export interface Message extends Span {
  readonly text: string
  readonly surface: string
  /** The thread that the terminal named. A chat names none. */
  readonly handle?: string
  /** Delivered only after a later `/new` or `/takeover`. */
  readonly overtaken?: boolean
}

/** `/new`, `/takeover`, its button, or `ally continue`. Without an answer it may or may not have happened. */
export interface Claim extends Span {
  readonly surface: string
  readonly handle: string
  readonly confirmed: boolean
}

/** A chat's `/new`, `/takeover` or click, counted once however often Feishu delivered it. */
export interface Command {
  readonly surface: string
  readonly began: number
}

export interface ModelCall {
  readonly at: number
  readonly thread: string
  /** All that people wrote in the thread, oldest first. */
  readonly texts: ReadonlyArray<string>
  /** False when it only brings a tool's result. */
  readonly opens: boolean
}

export interface Reply {
  readonly at: number
  readonly surface: string
  readonly text: string
}

export interface Thread {
  readonly id: string
  readonly handle: string
  readonly owner: string
  readonly boundTo: ReadonlyArray<string>
}

/** An event whose hook has returned. Its text is unique. */
export interface Captured {
  readonly text: string
  readonly task: string
  readonly author: string
  readonly device: string
  /** The team that its project is shared with. */
  readonly team: string | undefined
}

/** `ended` is when it was confirmed, or infinite. */
export interface Stop extends Span {
  readonly kind: "revoke" | "delete"
  readonly task: string
}

export interface Read extends Span {
  readonly reader: string
  readonly team: string | undefined
  /** Every prompt or event that the answer mentions. */
  readonly texts: ReadonlyArray<string>
  /** An export, which holds each event of its scope once. */
  readonly whole: boolean
  /** Made after the faults ended and every device had synced. */
  readonly final: boolean
}

export interface History {
  readonly messages: Array<Message>
  readonly claims: Array<Claim>
  readonly commands: Array<Command>
  readonly modelCalls: Array<ModelCall>
  readonly replies: Array<Reply>
  /** As listed at the end. */
  readonly threads: Array<Thread>
  /** Whose record the threads' turns go to. They are never shared. */
  readonly host: string
  readonly captured: Array<Captured>
  /** When the server said that it had stored an event. */
  readonly acks: Array<{ readonly text: string; readonly at: number }>
  readonly stops: Array<Stop>
  /** From when a person may have been in a team until they surely were not. */
  readonly memberships: Array<{ readonly member: string; readonly team: string; began: number; ended: number }>
  readonly reads: Array<Read>
  /** Each device's journal at the end. */
  readonly journals: Record<string, ReadonlyArray<string>>
}

export const emptyHistory = (host: string): History => ({
  messages: [],
  claims: [],
  commands: [],
  modelCalls: [],
  replies: [],
  threads: [],
  host,
  captured: [],
  acks: [],
  stops: [],
  memberships: [],
  reads: [],
  journals: {},
})

/** How the bot's replies read. */
export const SAYS = {
  notRun:
    /was not run|may not have run|stopped before the turn finished|now belongs to|just taken over|Codex cannot be reached|Codex refused/,
  late: /was not run/,
  turnEnded: /^\W*\[\w+\]\W+(echo: |The turn|Codex or Ally stopped)/,
  answer: /^\W*\[\w+\]\W+echo: (\w+)/,
  claimed: /(?:Started thread|now writes to) \W?(\w+)/,
}
