import * as Effect from "effect/Effect"
import { afterEach, expect, it, vi } from "vitest"
import { proxyAgent } from "../../src/feishu/proxy.ts"

afterEach(() => void vi.unstubAllEnvs())

const PROXY = "http://127.0.0.1:7890"

// Only the choice is asked for, so nothing connects.
it.each([
  ["feishu.cn", ""],
  [".feishu.cn", ""],
  ["localhost, Feishu.CN", ""],
  ["shu.cn", PROXY],
  ["localhost,", PROXY],
])("with NO_PROXY=%s, as curl reads it, the way to open.feishu.cn is %j", async (list, way) => {
  vi.stubEnv("https_proxy", PROXY)
  vi.stubEnv("no_proxy", "")
  vi.stubEnv("NO_PROXY", list)
  const chosen = Effect.flatMap(proxyAgent, (agent) =>
    Effect.promise(() => agent.getProxyForUrl("wss://open.feishu.cn/ws")),
  )
  expect(await Effect.runPromise(Effect.scoped(chosen))).toBe(way)
})
