import type { InvalidLabel } from "../../domain/naming.ts"
import type { InvalidServerAddress } from "../../domain/serverAddress.ts"
import type * as Api from "../../protocol/errors.ts"
import type { UnclearAccount } from "../../record/actions/accountActions.ts"
import type { SignedOut } from "../../record/Accounts.ts"
import type { AmbiguousDevice, AmbiguousProject, UnknownDevice } from "../../record/sync/serverLookups.ts"
import type { DeviceRevoked, SyncNotEnabled } from "../../record/actions/syncActions.ts"
import type { RoundError } from "../../record/sync/syncRound.ts"
import { haltWords, obstacleWords } from "../sync/syncWords.ts"
import { count } from "../kit/text.ts"
import { choose, quoted, type Wording } from "./wording.ts"

export type SyncFailure =
  | (InvalidLabel | InvalidServerAddress | SignedOut | UnclearAccount | SyncNotEnabled | DeviceRevoked)
  | (AmbiguousDevice | AmbiguousProject | UnknownDevice)
  | (RoundError | Api.WrongCredentials | Api.NotFound | Api.InvalidCursor | Api.PlanRefused | Api.DeviceInactive)

const seconds = (millis: number): string => count(Math.max(1, Math.ceil(millis / 1000)), "second")

const addressWords: Record<InvalidServerAddress["problem"], string> = {
  malformed: "That is not a server's address. Give one such as https://ally.example.com.",
  plainHttp: "Plain HTTP would expose your password and your work, so it is only for this machine. Use https://.",
  extras: "A server's address holds no user, password, ? or #. Leave them out, and name yourself with --user.",
}

const UNREACHABLE_ADVICE: ReadonlyArray<readonly [reason: RegExp, advice: string]> = [
  [
    /self.signed|unable to (verify|get)/,
    "If your office made its certificate, set NODE_EXTRA_CA_CERTS to the office's ca.pem.",
  ],
  [/altnames/, "Use a name or an address that its certificate lists."],
  [/ECONNREFUSED/, "Check the address, and that the server is running."],
  [/^HTTP 5/, "Its proxy answers, so the server behind that is away. Try again, or tell whoever runs it."],
]

const unreachableWords = (url: string, reason: string): string => {
  if (/wrong version number|packet length too long/.test(reason)) {
    return `${url} does not speak HTTPS. Give the server a certificate or, if it is on this machine, use http://.`
  }
  const advice = UNREACHABLE_ADVICE.find(([known]) => known.test(reason))?.[1] ?? "Check the address and the network."
  const mayWantHttps = url.startsWith("http:") && /hang up|ECONNRESET/.test(reason)
  return `${url} cannot be reached (${quoted(reason)}). ${mayWantHttps ? "If the server has a certificate, use https://." : advice}`
}

export const syncWording: Wording<SyncFailure> = {
  InvalidLabel: ({ what, limit }) => `A ${what} needs 1 to ${limit} characters. Give another one.`,
  InvalidServerAddress: ({ problem }) => addressWords[problem],
  SignedOut: () => "You are not signed in. Run `ally login URL --user NAME`.",
  UnclearAccount: ({ typed, ambiguous, candidates }) =>
    ambiguous
      ? `Several accounts are named "${quoted(typed)}". Use one of: ${candidates.join(", ")}.`
      : `No signed-in account is named "${quoted(typed)}". See \`ally account list\`, or run \`ally login\`.`,
  SyncNotEnabled: () => "Sync is not enabled on this device. Run `ally sync enable`.",
  DeviceRevoked: () => haltWords.revoked,
  AmbiguousDevice: (error) => choose("device", error),
  AmbiguousProject: (error) => choose("project", error),
  UnknownDevice: ({ typed }) => `No device has the name or id "${typed}". See \`ally device list\`.`,

  ServerUnreachable: ({ url, reason }) =>
    `${unreachableWords(url, reason)}\nWhat this device recorded can be read meanwhile with \`ally tasks --local\`.`,
  UnexpectedAnswer: ({ url, status }) =>
    status !== null && status >= 300 && status < 400
      ? `${url} answered with a redirect, which Ally never follows. Sign in at the server's own address.`
      : `${url} did not answer as an Ally server${status === null ? "" : ` (HTTP ${status})`}. Check the address, and that both run the same version.`,
  ServerReplaced: () => obstacleWords.ServerReplaced,
  DeviceUnknown: () => obstacleWords.DeviceUnknown,
  NotSignedIn: () => obstacleWords.NotSignedIn,
  LeaseNotHeld: () => obstacleWords.LeaseNotHeld,
  WrongCredentials: () => "The user name or the password is wrong. Try again, or ask whoever runs the server.",
  RateLimited: ({ retryAfterMs }) => `The server has had too many requests. Try again in ${seconds(retryAfterMs)}.`,
  ServerUnavailable: ({ retryAfterMs }) =>
    `The server's database is not answering. Try again in ${seconds(retryAfterMs)}.`,
  InvalidRequest: ({ problem }) => `The server refused the request (${quoted(problem)}). Correct that and try again.`,
  RequestTooLarge: ({ limitBytes }) => `The server takes at most ${limitBytes} bytes in a request. Send less.`,
  NotFound: ({ what }) => `The server has no such ${what}. It may have just been removed; list them again.`,
  InvalidCursor: () =>
    "That cursor is not for this listing, is too old, or is from access that has ended. Start again without --cursor.",
  PlanRefused: ({ reason }) => `The server refused the plan as ${reason}. Nothing changed; run the command again.`,
  DeviceInactive: ({ reason }) =>
    reason === "revoked"
      ? "That device was revoked, which is for good. Run `ally sync enable` on it to join as a new device."
      : "That device now works for another account. Run `ally sync resume` on it.",
}
