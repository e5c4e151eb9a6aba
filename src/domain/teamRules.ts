/**
 * Who may do what in a team.
 *
 * - No role reads more than another. An admin can hide a share, and never sees what was not shared.
 * - A team is never left without an owner.
 */
import * as Schema from "effect/Schema"

export const Role = Schema.Literal("owner", "admin", "member")
export type Role = typeof Role.Type

export type Deed = "invite" | "hide" | "readAudit" | "removeMember" | "removeAdmin" | "changeRole" | "dissolve"

const RANK: Record<Role, number> = { member: 0, admin: 1, owner: 2 }

export const LEAST_ROLE: Record<Deed, Role> = {
  invite: "admin",
  hide: "admin",
  readAudit: "admin",
  removeMember: "admin",
  removeAdmin: "owner",
  changeRole: "owner",
  dissolve: "owner",
}

export const may = (role: Role, deed: Deed): boolean => RANK[role] >= RANK[LEAST_ROLE[deed]]

export const removalOf = (role: Role): Deed => (role === "member" ? "removeMember" : "removeAdmin")

/** Whether `member` may stop being an owner. */
export const keepsAnOwner = (
  members: ReadonlyArray<{ readonly id: string; readonly role: Role }>,
  member: string,
): boolean => members.some(({ id, role }) => role === "owner" && id !== member)

export const TEAM_LIMITS = { teamsPerUser: 100, membersPerTeam: 2000, openInvites: 200, inviteDays: 30 } as const

export const USUAL_INVITE_DAYS = 7
