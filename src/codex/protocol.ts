/** The part of the app-server's protocol that Ally speaks. Fields that Ally does not read are left out. */
import * as Schema from "effect/Schema"
import { ThreadId, TurnId } from "../domain/ids.ts"

/** Codex leaves a field out, or gives null. */
export const maybe = <A, I>(schema: Schema.Schema<A, I>): Schema.optional<Schema.NullOr<Schema.Schema<A, I>>> =>
  Schema.optional(Schema.NullOr(schema))

export const RequestId = Schema.Union(Schema.Number, Schema.String)
export type RequestId = typeof RequestId.Type

/** A request has `id` and `method`, a notification only `method`, a response only `id`. */
export const Frame = Schema.Struct({
  id: Schema.optional(RequestId),
  method: Schema.optional(Schema.String),
  params: Schema.optional(Schema.Unknown),
  result: Schema.optional(Schema.Unknown),
  error: Schema.optional(Schema.Struct({ message: Schema.String })),
})
export type Frame = typeof Frame.Type

/** Codex gives every refusal this code, and its terminal UI shows the message and keeps the draft. */
export const REFUSED = -32600

/** Far above any prompt with images, or any page of history. */
export const MAX_FRAME_BYTES: number = 128 * 1024 * 1024

export const UserInput = Schema.Struct({ type: Schema.String, text: Schema.optional(Schema.String) })

export const FileChange = Schema.Struct({
  path: Schema.String,
  kind: Schema.Struct({ type: Schema.Literal("add", "delete", "update"), move_path: maybe(Schema.String) }),
  diff: Schema.String,
})
export type FileChange = typeof FileChange.Type

export const Item = Schema.Union(
  Schema.Struct({
    type: Schema.Literal("userMessage"),
    clientId: maybe(Schema.String),
    content: Schema.Array(UserInput),
    startedAtMs: maybe(Schema.Number),
  }),
  Schema.Struct({ type: Schema.Literal("hookPrompt") }),
  Schema.Struct({ type: Schema.Literal("agentMessage"), text: Schema.String, phase: maybe(Schema.String) }),
  Schema.Struct({ type: Schema.Literal("fileChange"), id: Schema.String, changes: Schema.Array(FileChange) }),
  Schema.Struct({ type: Schema.Literal("commandExecution"), command: Schema.String }),
  Schema.Struct({ type: Schema.Literal("webSearch"), query: maybe(Schema.String) }),
  Schema.Struct({ type: Schema.Literal("mcpToolCall"), tool: Schema.String }),
  Schema.transform(Schema.Struct({ type: Schema.String }), Schema.Struct({ type: Schema.Literal("other") }), {
    decode: () => ({ type: "other" as const }),
    encode: (item) => item,
  }),
)
export type Item = typeof Item.Type

export const Turn = Schema.Struct({
  id: TurnId,
  status: Schema.Literal("inProgress", "completed", "interrupted", "failed"),
  items: Schema.Array(Item),
  /** Seconds, as is `completedAt`. */
  startedAt: maybe(Schema.Number),
  completedAt: maybe(Schema.Number),
  error: maybe(Schema.Struct({ message: Schema.String })),
})
export type Turn = typeof Turn.Type

export const CodexThread = Schema.Struct({
  id: ThreadId,
  parentThreadId: maybe(ThreadId),
  forkedFromId: maybe(Schema.String),
  ephemeral: Schema.Boolean,
  name: maybe(Schema.String),
  preview: Schema.String,
  cwd: Schema.String,
  gitInfo: maybe(Schema.Struct({ branch: maybe(Schema.String) })),
  /** Seconds, as is `updatedAt`. */
  createdAt: maybe(Schema.Number),
  updatedAt: Schema.Number,
})
export type CodexThread = typeof CodexThread.Type

/** `key` is the hook's file, event and position. */
const Hook = Schema.Struct({ key: Schema.String, command: maybe(Schema.String), currentHash: Schema.String })

const Ignored = Schema.Unknown
const OneThread = Schema.Struct({ thread: CodexThread })
const NextCursor = Schema.optionalWith(Schema.NullOr(Schema.String), { default: () => null })
const page = <A, I>(
  row: Schema.Schema<A, I>,
): Schema.Struct<{ data: Schema.Array$<Schema.Schema<A, I>>; nextCursor: typeof NextCursor }> =>
  Schema.Struct({ data: Schema.Array(row), nextCursor: NextCursor })

/** What each method that Ally calls answers. */
export const results = {
  initialize: Ignored,
  "account/read": Schema.Struct({ account: Schema.optional(Schema.Unknown), requiresOpenaiAuth: Schema.Boolean }),
  "thread/start": OneThread,
  "thread/resume": OneThread,
  "thread/read": OneThread,
  "thread/inject_items": Ignored,
  "thread/unsubscribe": Ignored,
  "thread/list": page(CodexThread),
  "thread/turns/list": page(Turn),
  "turn/start": Schema.Struct({ turn: Schema.Struct({ id: TurnId }) }),
  "turn/interrupt": Ignored,
  "hooks/list": Schema.Struct({
    data: Schema.Array(Schema.Struct({ hooks: Schema.Array(Hook), warnings: Schema.Array(Schema.String) })),
  }),
  "config/batchWrite": Ignored,
}
export type Method = keyof typeof results
export type Results = { readonly [M in Method]: (typeof results)[M]["Type"] }
export type Encoded = { readonly [M in Method]: (typeof results)[M]["Encoded"] }

const notification = <const M extends string, Fields extends Schema.Struct.Fields>(
  method: M,
  params: Fields,
): Schema.Struct<{ method: Schema.Literal<[M]>; params: Schema.Struct<Fields> }> =>
  Schema.Struct({ method: Schema.Literal(method), params: Schema.Struct(params) })

const threadId = ThreadId

export const Notification = Schema.Union(
  notification("thread/started", { thread: CodexThread }),
  notification("thread/status/changed", { threadId, status: Schema.Struct({ type: Schema.String }) }),
  notification("thread/name/updated", { threadId, threadName: maybe(Schema.String) }),
  notification("turn/started", { threadId, turn: Turn }),
  notification("turn/completed", { threadId, turn: Turn }),
  notification("item/started", { threadId, turnId: TurnId, item: Item }),
  notification("item/agentMessage/delta", { threadId, turnId: TurnId, delta: Schema.String }),
  notification("serverRequest/resolved", { threadId, requestId: RequestId }),
)
export type Notification = typeof Notification.Type

export const threadOfNotification = ({ params }: Notification): ThreadId =>
  "thread" in params ? params.thread.id : params.threadId

export const notificationMethods: ReadonlySet<string> = new Set(
  Notification.members.map((member) => member.fields.method.literals[0]),
)

/** Frequent notifications that Ally has no use for. */
const USELESS = [
  "hook/started",
  "hook/completed",
  "item/plan/delta",
  "item/commandExecution/outputDelta",
  "item/fileChange/outputDelta",
  "item/reasoning/summaryTextDelta",
  "item/reasoning/textDelta",
  "item/completed",
  "turn/diff/updated",
  "thread/tokenUsage/updated",
  "account/rateLimits/updated",
]

const PIECE = "item/agentMessage/delta"

/** What a connection asks Codex not to send, by what it is for. */
export const unwantedNotifications = {
  control: [...USELESS, PIECE],
  text: [...USELESS, ...[...notificationMethods].filter((method) => method !== PIECE && method !== "item/started")],
} satisfies Record<string, ReadonlyArray<string>>

export const textOf = (input: ReadonlyArray<typeof UserInput.Type>): string =>
  input.flatMap(({ text }) => text ?? []).join("\n")

/** Settings for opening a thread so that its commands find what the person's terminal finds. */
export const shellPathConfig = (shellPath: string | null): Readonly<Record<string, string>> =>
  shellPath === null ? {} : { "shell_environment_policy.set.PATH": shellPath }
