import * as HttpApiClient from "@effect/platform/HttpApiClient"
import * as HttpClient from "@effect/platform/HttpClient"
import * as HttpClientRequest from "@effect/platform/HttpClientRequest"
import { QueryClient, useQuery, type UseQueryResult } from "@tanstack/react-query"
import * as Effect from "effect/Effect"
import type { DeskAssistant } from "../../protocol/desk/assistants.ts"
import { DeskApi } from "../../protocol/DeskApi.ts"
import { httpClient, run } from "../kit/client.ts"

/** Stored for this origin alone. A cookie would go to every other port of this machine too. */
export const token = (): string => {
  const given = new URLSearchParams(location.hash.slice(1)).get("token")
  if (given !== null) {
    localStorage.setItem("token", given)
    history.replaceState(null, "", location.pathname + location.search)
  }
  return localStorage.getItem("token") ?? ""
}

export const api = Effect.runSync(
  HttpApiClient.makeWith(DeskApi, {
    httpClient: HttpClient.mapRequest(httpClient, (request) => HttpClientRequest.bearerToken(request, token())),
  }),
)

/** The host says when to look again, and it is on this machine whether or not there is a network. */
export const queries: QueryClient = new QueryClient({
  defaultOptions: {
    queries: { staleTime: Infinity, retry: false, networkMode: "always" },
    mutations: { networkMode: "always" },
  },
})

// An event fills this and nothing could fetch it again, so it stays while no screen shows it.
queries.setQueryDefaults(["busy"], { gcTime: Infinity })

/** Queries whose key begins so are asked again whenever the host's database changes. */
export const STORED = "stored"

const refreshing = new Map<string, { again: boolean }>()

/** Asks again, after any answer that is on its way: that one may predate the change, and a flood must not starve it. */
export const refresh = async (queryKey: ReadonlyArray<string>): Promise<void> => {
  const name = queryKey.join(" ")
  const under = refreshing.get(name)
  if (under) return void (under.again = true)
  const round = { again: true }
  refreshing.set(name, round)
  while (round.again) {
    round.again = queries.isFetching({ queryKey, type: "active" }) > 0
    await queries.invalidateQueries({ queryKey }, { cancelRefetch: false })
  }
  refreshing.delete(name)
}

export const useAssistants = (): UseQueryResult<ReadonlyArray<DeskAssistant>> =>
  useQuery({ queryKey: [STORED, "assistants"], queryFn: ({ signal }) => run(api.assistants.list(), signal) })
