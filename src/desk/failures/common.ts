import type { SqlError } from "@effect/sql/SqlError"
import type { CodexError } from "../../codex/errors.ts"
import type { UnknownAssistant, WorkspaceMissing } from "../../domain/errors.ts"
import { rootReason } from "../../sql/errors.ts"
import type { Wording } from "./wording.ts"

export type CommonFailure = SqlError | UnknownAssistant | WorkspaceMissing | CodexError

export const commonWording: Wording<CommonFailure> = {
  UnknownAssistant: ({ assistant }) => ({
    en: `No assistant is named ${assistant}.`,
    zh: `没有名为 ${assistant} 的助手。`,
  }),
  WorkspaceMissing: ({ workspace }) => ({
    en: `There is no folder at ${workspace}. Check the path, or restore the folder.`,
    zh: `目录 ${workspace} 不存在。请检查路径，或恢复该目录。`,
  }),
  CodexUnreachable: ({ reason }) => ({
    en: `Codex cannot be reached (${reason}). Run \`ally doctor\`.`,
    zh: `无法连接 Codex（${reason}）。请运行 \`ally doctor\`。`,
  }),
  CodexRefused: ({ reason }) => ({ en: `Codex refused: ${reason}`, zh: `Codex 拒绝了请求：${reason}` }),
  SqlError: (error) => ({
    en: `Ally's database failed (${rootReason(error)}). Check the disk's free space.`,
    zh: `Ally 的数据库出错（${rootReason(error)}）。请检查磁盘空间。`,
  }),
}
