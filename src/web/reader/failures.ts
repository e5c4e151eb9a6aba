/** The sync API's failures in words. Only those that a browser can meet. */
import * as Predicate from "effect/Predicate"
import { TEAM_LIMITS } from "../../domain/teamRules.ts"
import * as Api from "../../protocol/errors.ts"
import type { DescribeFailure } from "../kit/States.tsx"
import type { Language } from "../kit/words.ts"

type Words = Readonly<Record<Language, string>>

const say = (en: string, zh: string): Words => ({ en, zh })

const invites: Record<Api.InviteRefused["reason"], Words> = {
  unknown: say(
    "This server knows no such invite. Check that you have the whole link.",
    "找不到此邀请，请确认链接是否完整。",
  ),
  spent: say("This invite has been used. Ask for a new one.", "此邀请已被使用，请索取新的邀请。"),
  expired: say("This invite has expired. Ask for a new one.", "此邀请已过期，请索取新的邀请。"),
  revoked: say("This invite was revoked. Ask for a new one.", "此邀请已被撤销，请索取新的邀请。"),
  alreadyMember: say(
    "You are in this team already. The invite stays open for someone else.",
    "你已在此团队中，邀请仍可供他人使用。",
  ),
}

const { teamsPerUser, membersPerTeam, openInvites } = TEAM_LIMITS

const limits: Record<Api.LimitReached["limit"], Words> = {
  teamsPerUser: say(`An account is in at most ${teamsPerUser} teams.`, `一个账号最多加入 ${teamsPerUser} 个团队。`),
  membersPerTeam: say(`A team has at most ${membersPerTeam} members.`, `一个团队最多有 ${membersPerTeam} 名成员。`),
  openInvites: say(`A team has at most ${openInvites} open invites.`, `一个团队最多有 ${openInvites} 个未使用的邀请。`),
}

const shareWords = ({ reason, turnCount }: Api.ShareRefused): Words =>
  ({
    otherTeam: say(
      "This task has been with another team, and a task goes to one team ever.",
      "此任务曾共享给另一个团队，而一个任务只能属于一个团队。",
    ),
    hidden: say(
      "An admin of the team hid this task, so it cannot be shared again.",
      "团队管理员已隐藏此任务，无法再次共享。",
    ),
    noSuchTurns: say(`This task's last turn is turn ${turnCount}.`, `此任务只有 ${turnCount} 轮。`),
  })[reason]

/** What the person typed cannot be sent. */
export class Unfit extends Error {
  readonly words: Words
  constructor(words: Words) {
    super(words.en)
    this.words = words
  }
}

const wordsFor = (error: unknown): Words | undefined => {
  if (error instanceof Unfit) return error.words
  if (error instanceof Api.InviteRefused) return invites[error.reason]
  if (error instanceof Api.LimitReached) return limits[error.limit]
  if (error instanceof Api.ShareRefused) return shareWords(error)
  if (error instanceof Api.InvalidRequest) return say(`${error.problem}.`, `请求未被接受：${error.problem}`)
  if (error instanceof Api.RateLimited) {
    const seconds = Math.ceil(error.retryAfterMs / 1000)
    return say(`Too many tries. Wait ${seconds} s.`, `尝试次数过多，请等待 ${seconds} 秒。`)
  }
  return Predicate.hasProperty(error, "_tag") ? plain[String(error._tag)] : undefined
}

const plain: Readonly<Record<string, Words>> = {
  WrongCredentials: say("The name or password is wrong.", "用户名或密码不正确。"),
  NameTaken: say(
    "That name is taken. Choose another, or sign in if it is yours.",
    "此用户名已被使用。请换一个；如果是你的账号，请直接登录。",
  ),
  NotFound: say("It is no longer there, or you may no longer see it.", "内容已不存在，或你已无权查看。"),
  RoleRequired: say("Your role in the team does not allow that.", "你在团队中的角色无权执行此操作。"),
  LastOwner: say(
    "A team needs an owner. Make someone else one first, or dissolve the team.",
    "团队必须有所有者。请先指定另一位所有者，或解散团队。",
  ),
  StaleVersion: say(
    "The team changed meanwhile, so nothing was done. Look again, then repeat.",
    "团队刚刚有变动，操作未执行。请确认后重试。",
  ),
  PlanRefused: say(
    "These terms are out of date, so nothing was shared. Cancel and start again.",
    "以上内容已过期，未共享任何内容。请取消后重新操作。",
  ),
  DeviceInactive: say(
    "That device was revoked, or now uploads to another account.",
    "该设备已被撤销，或已改用其他账号。",
  ),
  InvalidCursor: say("The list has changed. Load it again.", "列表已变化，请重新加载。"),
  ServerUnavailable: say(
    "The server's database is not answering. Try again shortly.",
    "服务器的数据库没有响应，请稍后重试。",
  ),
}

export const describeFailure: DescribeFailure = (error, language) => wordsFor(error)?.[language]
