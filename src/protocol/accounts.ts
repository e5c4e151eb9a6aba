import * as Schema from "effect/Schema"
import { UserId } from "../domain/recordIds.ts"
import { Label, Secret } from "./fields.ts"

export const User = Schema.Struct({
  id: UserId,
  /** What the person signs in with. */
  name: Schema.String,
  displayName: Schema.String,
}).annotations({ identifier: "User" })
export type User = typeof User.Type

export const Credentials = Schema.Struct({ name: Label, password: Secret })
export type Credentials = typeof Credentials.Type

export const Session = Schema.Struct({ token: Secret, user: User, serverId: Schema.String })
export type Session = typeof Session.Type

/** The reader sends it with every request. Its value does not matter. */
export const READER_HEADER = "x-ally-reader"

export const PasswordChange = Schema.Struct({ current: Secret, next: Secret })
export type PasswordChange = typeof PasswordChange.Type

export const Account = Schema.Struct({ ...User.fields, usedBytes: Schema.Number, quotaBytes: Schema.Number })
export type Account = typeof Account.Type

export const Capabilities = Schema.Struct({
  /** Random, and made with the database. Another value at the same address means that the server was replaced. */
  serverId: Schema.String,
  version: Schema.String,
  policyVersion: Schema.Number,
  limits: Schema.Record({ key: Schema.String, value: Schema.Number }),
  /** Bytes of text per account. */
  quotaBytes: Schema.Number,
  /** Null when records are kept until they are deleted. */
  retentionDays: Schema.NullOr(Schema.Number),
})
export type Capabilities = typeof Capabilities.Type
