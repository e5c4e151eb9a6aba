/** What Ally takes from Feishu's official SDK. The build makes this a file of its own, so only `import()` it. */
import { defaultHttpInstance } from "@larksuiteoapi/node-sdk"
import type { Agent } from "node:https"

export { EventDispatcher, LoggerLevel, registerApp, WSClient } from "@larksuiteoapi/node-sdk"

/** Sends the SDK's own requests through `agent`, in place of its narrower reading of the proxy variables. */
export const routeThrough = (agent: Agent): void => {
  Object.assign(defaultHttpInstance.defaults, { proxy: false, httpAgent: agent, httpsAgent: agent, timeout: 15_000 })
}
