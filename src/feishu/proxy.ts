/** The way out to Feishu: directly, or through the proxy that HTTPS_PROXY, ALL_PROXY and NO_PROXY name. */
import * as NodeHttpClient from "@effect/platform-node/NodeHttpClient"
import type * as HttpClient from "@effect/platform/HttpClient"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type * as Scope from "effect/Scope"
import type { Agent } from "node:https"
import { ProxyAgent } from "proxy-agent"

/** To curl, `NO_PROXY=feishu.cn` covers the hosts below it. The library wants a leading dot for that. */
const isBelowExempt = (url: string): boolean =>
  (process.env["no_proxy"] || process.env["NO_PROXY"] || "")
    .toLowerCase()
    .split(/[\s,]+/)
    .some((domain) => domain !== "" && new URL(url).hostname.endsWith(`.${domain}`))

const makeAgent = (): ProxyAgent => {
  // The timeout closes idle connections, which a sleep or a change of network would leave dead.
  const agent = new ProxyAgent({ keepAlive: true, timeout: 20_000 })
  const fromEnvironment = agent.getProxyForUrl
  agent.getProxyForUrl = async (url, request) => {
    // A plain address is on this machine, and a proxy would read the secret sent to it.
    if (!/^(https|wss):/.test(url)) return ""
    if (isBelowExempt(url)) return ""
    // Nobody sets WSS_PROXY.
    const proxy = await fromEnvironment(url.replace(/^wss/, "https"), request)
    // The library puts https:// before a bare `host:port`, by which people mean http://, as curl does.
    return Object.values(process.env).includes(proxy) ? proxy : proxy.replace(/^https/, "http")
  }
  return agent
}

export const proxyAgent: Effect.Effect<Agent, never, Scope.Scope> = Effect.acquireRelease(
  Effect.sync(makeAgent),
  (agent) => Effect.sync(() => agent.destroy()),
)

export const proxiedClient: Layer.Layer<HttpClient.HttpClient> = Layer.provide(
  NodeHttpClient.layerWithoutAgent,
  Layer.scoped(
    NodeHttpClient.HttpAgent,
    Effect.map(proxyAgent, (agent) =>
      NodeHttpClient.HttpAgent.of({
        [NodeHttpClient.HttpAgentTypeId]: NodeHttpClient.HttpAgentTypeId,
        http: agent,
        https: agent,
      }),
    ),
  ),
)
