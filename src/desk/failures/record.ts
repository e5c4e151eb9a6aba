import type { InvalidLabel } from "../../domain/naming.ts"
import type * as Api from "../../protocol/errors.ts"
import type { UnclearAccount } from "../../record/actions/accountActions.ts"
import type { SignedOut } from "../../record/Accounts.ts"
import type { AmbiguousTask, UnknownCursor, UnknownProject, UnknownTask } from "../../record/Journal.ts"
import type { AmbiguousProject } from "../../record/sync/serverLookups.ts"
import type { SpoolUnusable } from "../../record/Spool.ts"
import type { DeviceRevoked, SyncNotEnabled } from "../../record/actions/syncActions.ts"
import type { RoundError } from "../../record/sync/syncRound.ts"
import type { DatabaseUnreadable } from "../../sql/errors.ts"
import type { Wording } from "./wording.ts"

export type RecordFailure =
  | (
      | UnknownTask
      | AmbiguousTask
      | UnknownCursor
      | UnknownProject
      | AmbiguousProject
      | SpoolUnusable
      | DatabaseUnreadable
    )
  | (SignedOut | UnclearAccount | InvalidLabel | SyncNotEnabled | DeviceRevoked | RoundError)
  | (Api.NotFound | Api.InvalidCursor | Api.PlanRefused | Api.ShareRefused | Api.DeviceInactive)
  | (Api.RoleRequired | Api.StaleVersion | Api.LastOwner | Api.LimitReached)

const saying = (en: string, zh: string) => () => ({ en, zh })

const noSuchTask = saying("This device has no such task for the active account.", "本机没有属于当前账号的这个任务。")
const changed = saying(
  "That has changed meanwhile, so nothing was done. Look again.",
  "情况已有变化，未作任何改动。请重新查看。",
)
const signIn = saying(
  "You are not signed in. Run `ally login URL --user NAME`.",
  "尚未登录。请运行 `ally login URL --user NAME`。",
)
const enableSync = saying("This device does not sync. Turn sync on first.", "本机未开启同步，请先开启。")
const busy = saying("The server is busy. Try again in a moment.", "服务器繁忙，请稍后再试。")
const notOurs = saying(
  "The server did not answer as expected. Check that both run the same version of Ally.",
  "服务器的回应不符合预期。请确认两端运行同一版本的 Ally。",
)
const unusable = (path: string, reason: string) => ({
  en: `Ally cannot use ${path} (${reason}). Check its permissions and the disk's free space.`,
  zh: `Ally 无法使用 ${path}（${reason}）。请检查权限和磁盘空间。`,
})

export const recordWording: Wording<RecordFailure> = {
  UnknownTask: noSuchTask,
  AmbiguousTask: noSuchTask,
  UnknownCursor: changed,
  UnknownProject: changed,
  AmbiguousProject: changed,
  UnclearAccount: changed,
  NotFound: changed,
  InvalidCursor: changed,
  ShareRefused: changed,
  RoleRequired: changed,
  StaleVersion: changed,
  LastOwner: changed,
  LimitReached: changed,
  SpoolUnusable: ({ path, reason }) => unusable(path, reason),
  DatabaseUnreadable: ({ database, reason }) => unusable(database, reason),
  SignedOut: signIn,
  NotSignedIn: signIn,
  ServerReplaced: signIn,
  InvalidLabel: ({ limit }) => ({
    en: `A name has 1 to ${limit} characters.`,
    zh: `名称长度为 1 到 ${limit} 个字符。`,
  }),
  SyncNotEnabled: enableSync,
  DeviceRevoked: enableSync,
  DeviceUnknown: enableSync,
  DeviceInactive: enableSync,
  PlanRefused: saying(
    "The plan has expired or is out of date. Nothing changed; start again.",
    "方案已过期或已失效，未作任何改动。请重新开始。",
  ),
  ServerUnreachable: ({ url }) => ({
    en: `${url} cannot be reached. Check the network.`,
    zh: `无法连接 ${url}，请检查网络。`,
  }),
  LeaseNotHeld: saying(
    "A copy of this Ally home is uploading as this device. Stop it, and wait two minutes.",
    "这个 Ally 目录的副本正以本机身份上传。请停止它，两分钟后再试。",
  ),
  RateLimited: busy,
  ServerUnavailable: busy,
  UnexpectedAnswer: notOurs,
  InvalidRequest: notOurs,
  RequestTooLarge: notOurs,
}
