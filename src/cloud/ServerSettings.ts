import * as Context from "effect/Context"

export const DEFAULT_QUOTA_BYTES = 5 * 1024 ** 3

export class ServerSettings extends Context.Tag("ally/ServerSettings")<
  ServerSettings,
  {
    /** Bytes of text that one account may store. */
    readonly quotaBytes: number
    /** How long an event is kept after it arrives. Null keeps it until it is deleted. */
    readonly retentionDays: number | null
  }
>() {}
