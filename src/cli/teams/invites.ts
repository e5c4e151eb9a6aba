/** The commands of `ally team` that let people in. */
import * as Effect from "effect/Effect"
import * as Redacted from "effect/Redacted"
import { inviteLink } from "../../domain/inviteLink.ts"
import { shortId } from "../../domain/naming.ts"
import { TEAM_LIMITS, USUAL_INVITE_DAYS } from "../../domain/teamRules.ts"
import { lines } from "../../domain/text.ts"
import { joinTeam } from "../../record/actions/accountActions.ts"
import { Accounts } from "../../record/Accounts.ts"
import { SyncClient } from "../../record/SyncClient.ts"
import { closeInvite } from "../../record/actions/teamActions.ts"
import { command } from "../kit/command.ts"
import { argument, parsedOption } from "../kit/options.ts"
import { result } from "../kit/output.ts"
import { inTeam, teamArgument as team } from "./teamOptions.ts"
import { localTime, shellWord, table, tableOr } from "../kit/text.ts"

const days = parsedOption(
  "days",
  "N",
  `How many days it stays open; ${USUAL_INVITE_DAYS} unless given`,
  `a whole number from 1 to ${TEAM_LIMITS.inviteDays}`,
  (typed) => {
    const amount = Number(/^([1-9]\d*) *(?:d|days?|天)?$/.exec(typed)?.[1])
    return amount <= TEAM_LIMITS.inviteDays ? amount : undefined
  },
)

export const invite = command(
  "invite",
  "Make an invite for one person",
  { team, days },
  Effect.fn("ally team invite")(function* ({ days, ...input }) {
    const { account, team } = yield* inTeam(input.team)
    const request = { path: { team: team.id }, payload: { days } }
    const made = yield* (yield* SyncClient).call(account, (api) => api.teams.invite(request))
    const [code, link] = [Redacted.value(made.code), inviteLink(account.url, made.code)]
    yield* result(
      { ...made, code, link },
      lines(
        `This lets one person into ${team.name}, until ${localTime(made.expiresAt)}. They will see all that is shared with it.`,
        table(
          [
            ["New to this server:", `ally login ${shellWord(link)} --user NAME`],
            ["Signed in already:", `ally team join ${code}`],
          ],
          "  ",
        ),
        `To take it back: ally team revoke-invite ${shellWord(team.name)} ${shortId(made.id)}`,
      ),
    )
  }),
)

export const invites = command(
  "invites",
  "List a team's open invites",
  { team },
  Effect.fn("ally team invites")(function* (input) {
    const { account, team } = yield* inTeam(input.team)
    const listed = yield* (yield* SyncClient).call(account, (api) => api.teams.invites({ path: { team: team.id } }))
    const rows = listed.invites.map(({ id, expiresAt, invitedBy }) => [shortId(id), localTime(expiresAt), invitedBy])
    yield* result(listed, tableOr("No invite is open.", ["ID", "UNTIL", "MADE BY"], rows))
  }),
)

export const revokeInvite = command(
  "revoke-invite",
  "Close an invite that has not been used",
  { team, id: argument("ID", "The invite's id, as `ally team invites` shows") },
  Effect.fn("ally team revoke-invite")(function* (input) {
    const { account, team } = yield* inTeam(input.team)
    const { id } = yield* closeInvite(account, team.id, input.id)
    yield* result({ id, revoked: true }, `Revoked the invite ${shortId(id)}.`)
  }),
)

export const joinedWords = (team: string): string =>
  `Joined ${team}. It sees nothing of yours until you share. To read it: ally tasks --team ${shellWord(team)}`

export const join = command(
  "join",
  "Join a team by an invite",
  { code: argument("CODE", "The invite's code or link") },
  Effect.fn("ally team join")(function* ({ code }) {
    const joined = yield* joinTeam(yield* (yield* Accounts).current, code)
    yield* result(joined, joinedWords(joined.name))
  }),
)
