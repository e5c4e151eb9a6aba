import type { FeishuAppInUse, FeishuNotConnected } from "../../feishu/Connections.ts"
import type { FeishuError } from "../../feishu/FeishuError.ts"
import type { InvalidFeishuSetting } from "../../feishu/settings.ts"
import type { Wording } from "./wording.ts"

export type FeishuFailure = FeishuError | FeishuNotConnected | FeishuAppInUse | InvalidFeishuSetting

export const feishuWording: Wording<FeishuFailure> = {
  FeishuError: (error) => error.message,
  FeishuNotConnected: (error) => error.message,
  FeishuAppInUse: (error) => error.message,
  InvalidFeishuSetting: (error) => error.message,
}
