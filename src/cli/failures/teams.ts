import type * as Api from "../../protocol/errors.ts"
import { TEAM_LIMITS } from "../../domain/teamRules.ts"
import type { InviteForOtherServer } from "../../record/actions/accountActions.ts"
import type { AmbiguousMember, AmbiguousTeam, UnknownMember, UnknownTeam } from "../../record/sync/serverLookups.ts"
import { count } from "../kit/text.ts"
import { candidateTable, choose, type Wording } from "./wording.ts"

export type TeamFailure =
  | (UnknownTeam | AmbiguousTeam | UnknownMember | AmbiguousMember | InviteForOtherServer)
  | (Api.RoleRequired | Api.LastOwner | Api.StaleVersion | Api.LimitReached)
  | (Api.InviteRefused | Api.NameTaken | Api.ShareRefused)

const inviteWords: Record<Api.InviteRefused["reason"], string> = {
  unknown: "This server knows no such invite. Check that you copied all of it.",
  spent: "That invite has been used. Ask for a new one.",
  expired: "That invite has expired. Ask for a new one.",
  revoked: "That invite was revoked. Ask for a new one.",
  alreadyMember: "You are in that team already. The invite stays open for someone else.",
}

const limitWords: Record<Api.LimitReached["limit"], string> = {
  teamsPerUser: `An account is in at most ${TEAM_LIMITS.teamsPerUser} teams. Leave one first.`,
  membersPerTeam: `A team has at most ${TEAM_LIMITS.membersPerTeam} members. An admin must remove one first.`,
  openInvites: `A team has at most ${TEAM_LIMITS.openInvites} open invites. See \`ally team invites\`, and revoke one.`,
}

export const teamWording: Wording<TeamFailure> = {
  UnknownTeam: (error) =>
    `You are in no team named "${error.typed}". ${error.candidates.length === 0 ? "Join one with `ally team join CODE`." : `Yours are:\n${candidateTable(error)}`}`,
  AmbiguousTeam: (error) => choose("team", error),
  UnknownMember: ({ typed }) => `The team has no member named "${typed}". See \`ally team members\`.`,
  AmbiguousMember: (error) => choose("member", error),
  InviteForOtherServer: ({ server }) =>
    `That invite is for ${server}, and you are signed in elsewhere. Run \`ally login LINK --user NAME\`.`,
  RoleRequired: ({ role }) =>
    `Only the team's ${role === "owner" ? "owners" : "owners and admins"} may do that. See \`ally team members\`.`,
  LastOwner: () =>
    "That would leave the team without an owner. Name another with `ally team role`, or end it with `ally team dissolve`.",
  StaleVersion: () => "The team's members or roles changed meanwhile, so nothing was done. Look again, then repeat.",
  LimitReached: ({ limit }) => limitWords[limit],
  InviteRefused: ({ reason }) => inviteWords[reason],
  NameTaken: () => "That name is taken. Choose another with --user, or give its password if the account is yours.",
  ShareRefused: ({ reason, turnCount }) =>
    ({
      otherTeam: "This task has been shared with another team, and a task goes to one team ever.",
      hidden: "An admin of that team hid this task, so it cannot be shared again.",
      noSuchTurns: `The server has ${count(turnCount ?? 0, "turn")} of this task. \`ally show\` numbers them.`,
    })[reason],
}
