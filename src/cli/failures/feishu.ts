import type { FeishuAppInUse, FeishuNotConnected } from "../../feishu/Connections.ts"
import type { FeishuError } from "../../feishu/FeishuError.ts"
import type { InvalidFeishuSetting } from "../../feishu/settings.ts"
import type { Wording } from "./wording.ts"

export type FeishuFailure = FeishuError | FeishuNotConnected | FeishuAppInUse | InvalidFeishuSetting

export const feishuWording: Wording<FeishuFailure> = {
  FeishuError: (error) => error.message,
  FeishuNotConnected: ({ assistant }) =>
    `${assistant} is not connected to Feishu. Run \`ally feishu connect --assistant ${assistant}\`.`,
  FeishuAppInUse: ({ assistant }) =>
    `This app already serves ${assistant}. Use another app, or run \`ally feishu disconnect --assistant ${assistant}\`.`,
  InvalidFeishuSetting: (error) => error.message,
}
