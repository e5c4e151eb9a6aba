import * as Schema from "effect/Schema"
import { InviteId, TeamId } from "../domain/recordIds.ts"
import { Role, TEAM_LIMITS } from "../domain/teamRules.ts"
import { Credentials, User } from "./accounts.ts"
import { Secret, Time } from "./fields.ts"

export const TeamName = Schema.Struct({ id: TeamId, name: Schema.String }).annotations({ identifier: "TeamName" })
export type TeamName = typeof TeamName.Type

export const Team = Schema.Struct({
  ...TeamName.fields,
  /** The caller's. */
  role: Role,
  memberCount: Schema.Number,
  /** Rises with every change of members or roles. */
  version: Schema.Number,
}).annotations({ identifier: "Team" })
export type Team = typeof Team.Type

/** `taskCount` counts what the member shares with this team. */
export const Member = Schema.Struct({ ...User.fields, role: Role, taskCount: Schema.Number }).annotations({
  identifier: "Member",
})
export type Member = typeof Member.Type

/** The team's version that the caller decided on. If it is given and has passed, nothing changes. */
export const Versioned = Schema.Struct({ version: Schema.optional(Schema.NumberFromString) })
export type Versioned = typeof Versioned.Type

export const InviteRequest = Schema.Struct({
  days: Schema.optional(Schema.Int.pipe(Schema.between(1, TEAM_LIMITS.inviteDays))),
})

export const Invite = Schema.Struct({ id: InviteId, invitedBy: Schema.String, expiresAt: Time })
export type Invite = typeof Invite.Type

/** The code is told once. The server keeps its hash. */
export const NewInvite = Schema.Struct({ ...Invite.fields, code: Secret })
export type NewInvite = typeof NewInvite.Type

export const InviteCode = Schema.Struct({ code: Secret })

export const InvitePreview = Schema.Struct({ ...Invite.fields, team: TeamName })
export type InvitePreview = typeof InvitePreview.Type

export const SignUp = Schema.Struct({ ...InviteCode.fields, ...Credentials.fields })
export type SignUp = typeof SignUp.Type
