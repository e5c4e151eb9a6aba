import type { UnknownWorkspace } from "../../domain/errors.ts"
import type { Bilingual } from "../../protocol/desk/errors.ts"
import type { DecideError } from "../../threads/Approvals.ts"
import type { UnknownCodexThread } from "../../threads/Attachments.ts"
import type { InterruptError, PromptError } from "../../threads/Conversations.ts"
import type { TakeoverError } from "../../threads/ThreadActions.ts"
import type { CommonFailure } from "./common.ts"
import type { Wording } from "./wording.ts"

export type ThreadFailure = Exclude<
  (UnknownWorkspace | UnknownCodexThread) | (TakeoverError | PromptError | InterruptError | DecideError),
  CommonFailure
>

const takenOver = (): Bilingual => ({
  en: "This thread was taken over elsewhere. Take it over to write here again.",
  zh: "这个会话已在别处被接管。重新接管后才能在这里写入。",
})

const noLongerAsked = (): Bilingual => ({
  en: "That request is no longer open.",
  zh: "这个请求已经结束。",
})

export const threadWording: Wording<ThreadFailure> = {
  UnknownWorkspace: ({ typed }) => ({
    en: `${typed} is not one of this assistant's workspaces.`,
    zh: `${typed} 不是这个助手的工作区。`,
  }),
  LoginRequired: ({ assistant }) => ({
    en: `Codex needs a login. In a terminal, run: ally assistant login ${assistant}`,
    zh: `Codex 需要登录。请在终端运行：ally assistant login ${assistant}`,
  }),

  NoCandidates: () => ({
    en: "There is no thread to continue. Start a new one.",
    zh: "没有可继续的会话，请新建一个。",
  }),
  AmbiguousCandidates: ({ candidates }) => ({
    en: `${candidates.length} threads fit. Choose one from the list.`,
    zh: `有 ${candidates.length} 个会话符合，请从列表中选择。`,
  }),
  NotBound: () => ({ en: "Choose a thread first.", zh: "请先选择一个会话。" }),
  UnknownHandle: ({ handle }) => ({
    en: `No thread has the handle "${handle}".`,
    zh: `没有编号为“${handle}”的会话。`,
  }),
  ThreadArchived: ({ handle }) => ({
    en: `Thread ${handle} is archived. Unarchive it first.`,
    zh: `会话 ${handle} 已归档，请先取消归档。`,
  }),
  UnknownCodexThread: ({ reference, folder }) =>
    folder === null
      ? {
          en: `This assistant's Codex home has no thread "${reference}".`,
          zh: `这个助手的 Codex 目录里没有会话“${reference}”。`,
        }
      : {
          en: `That thread works in ${folder}, which is not a workspace of this assistant.`,
          zh: `该会话在 ${folder} 中工作，而它不是这个助手的工作区。`,
        },
  InvalidTitle: ({ limit }) => ({
    en: `A title needs 1 to ${limit} characters.`,
    zh: `标题需要 1 到 ${limit} 个字符。`,
  }),

  OwnedElsewhere: takenOver,
  EpochRevoked: takenOver,
  HeldByAnotherProcess: ({ handle, pid }) => ({
    en: `Thread ${handle} is open in a Codex outside Ally${pid === null ? "" : ` (pid ${pid})`}.`,
    zh: `会话 ${handle} 正被 Ally 之外的一个 Codex 占用${pid === null ? "" : `（进程 ${pid}）`}。`,
  }),
  WriterNotEnded: ({ pid }) => ({
    en: `Process ${pid} still holds the thread. Quit it and try again.`,
    zh: `进程 ${pid} 仍占用着会话，请退出它后重试。`,
  }),

  MaybeTaken: () => ({
    en: "Codex stopped during the last try, so this message may not have run. Send it again if you still want it.",
    zh: "上次发送时 Codex 停止了，这条消息可能没有执行。如仍需要，请再发送一次。",
  }),
  NoRunningTurn: () => ({ en: "That turn has already ended.", zh: "这个回合已经结束。" }),
  NothingToDecide: noLongerAsked,
  AmbiguousApproval: noLongerAsked,
  UnfitResponse: ({ wanted }) =>
    wanted === "answer"
      ? { en: "Choose an option, or write an answer.", zh: "请选择一个选项，或写下回答。" }
      : { en: "Approve or deny this request.", zh: "请批准或拒绝这个请求。" },
}
