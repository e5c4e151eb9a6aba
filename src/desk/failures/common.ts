import type { SqlError } from "@effect/sql/SqlError"
import { rootReason } from "../../sql/errors.ts"
import type { Wording } from "./wording.ts"

export type CommonFailure = SqlError

export const commonWording: Wording<CommonFailure> = {
  SqlError: (error) => ({
    en: `Ally's database failed (${rootReason(error)}). Check the disk's free space.`,
    zh: `Ally 的数据库出错（${rootReason(error)}）。请检查磁盘空间。`,
  }),
}
