import * as Schema from "effect/Schema"

// Declarations, which decode a backlog far faster than stacks of filters.
const textThat = (fits: (text: string) => boolean): Schema.Schema<string> =>
  Schema.declare((input): input is string => typeof input === "string" && fits(input))

const Id = textThat((id) => id.length > 0 && id.length <= 200)

const session = {
  session_id: Id,
  cwd: textThat((path) => path.startsWith("/") && path.length <= 4096),
  transcript_path: Schema.optional(Schema.NullOr(Schema.String)),
  /** Present in a subagent's hooks, which carry the parent's `session_id`. */
  agent_id: Schema.optional(Schema.NullOr(Schema.String)),
}
const turn = { ...session, turn_id: Id }

/** What Codex writes to a hook's input. It holds no time. */
export const HookPayload = Schema.Union(
  Schema.Struct({ hook_event_name: Schema.Literal("SessionStart"), ...session, source: Schema.String }),
  Schema.Struct({ hook_event_name: Schema.Literal("UserPromptSubmit"), ...turn, prompt: Schema.String }),
  Schema.Struct({
    hook_event_name: Schema.Literal("Stop"),
    ...turn,
    last_assistant_message: Schema.optional(Schema.NullOr(Schema.String)),
  }),
  Schema.Struct({ hook_event_name: Schema.Literal("Interrupt"), ...turn }),
  Schema.Struct({ hook_event_name: Schema.Literal("SessionEnd"), ...session }),
)
export type HookPayload = typeof HookPayload.Type
