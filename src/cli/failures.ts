/** Every expected failure, in words. A command cannot fail with one that is not here. Loaded only after a failure. */
import * as Match from "effect/Match"
import { type CaptureFailure, captureWording } from "./failures/capture.ts"
import { type CommonFailure, commonWording } from "./failures/common.ts"
import { type FeishuFailure, feishuWording } from "./failures/feishu.ts"
import { type HistoryFailure, historyWording } from "./failures/history.ts"
import { type HostFailure, hostWording } from "./failures/host.ts"
import { type ServerFailure, serverWording } from "./failures/server.ts"
import { type ServerDataFailure, serverDataWording } from "./failures/serverData.ts"
import { type SyncFailure, syncWording } from "./failures/sync.ts"
import { type TeamFailure, teamWording } from "./failures/teams.ts"
import { type ThreadFailure, threadWording } from "./failures/threads.ts"
import type { Wording } from "./failures/wording.ts"

export type Failure =
  | CommonFailure
  | ThreadFailure
  | CaptureFailure
  | SyncFailure
  | HistoryFailure
  | TeamFailure
  | HostFailure
  | FeishuFailure
  | ServerFailure
  | ServerDataFailure

const wording: Wording<Failure> = {
  ...commonWording,
  ...threadWording,
  ...captureWording,
  ...syncWording,
  ...historyWording,
  ...teamWording,
  ...hostWording,
  ...feishuWording,
  ...serverWording,
  ...serverDataWording,
}

export const explain = (error: Failure): string => Match.valueTags(error, wording)

/** The `error` of the `--json` output. */
export const errorJson = (error: Failure, message: string): object => {
  if (error._tag === "HostFailed") return error.report
  const fields = Object.entries(error).filter(([key]) => !["_tag", "cause", "message"].includes(key))
  return { code: error._tag, message, ...Object.fromEntries(fields) }
}
