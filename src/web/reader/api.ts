import * as HttpApiClient from "@effect/platform/HttpApiClient"
import * as HttpClient from "@effect/platform/HttpClient"
import * as HttpClientRequest from "@effect/platform/HttpClientRequest"
import { useQuery, type UseQueryResult } from "@tanstack/react-query"
import * as Effect from "effect/Effect"
import type { TeamId } from "../../domain/recordIds.ts"
import { type Account, READER_HEADER } from "../../protocol/accounts.ts"
import type { Shares } from "../../protocol/shares.ts"
import { SyncApi } from "../../protocol/SyncApi.ts"
import type { Member, Team } from "../../protocol/teams.ts"
import { httpClient, run } from "../kit/client.ts"
import { queries } from "./session.ts"

export const api = Effect.runSync(
  HttpApiClient.makeWith(SyncApi, {
    httpClient: HttpClient.mapRequest(httpClient, HttpClientRequest.setHeader(READER_HEADER, "1")),
  }),
)

/** Every query's key begins with whose record it reads, so that all of a team can be dropped at once. */
export const scopeKey = (team: TeamId | undefined): string => team ?? "mine"

export const scopePath = (team: TeamId | undefined): string => (team === undefined ? "" : `/teams/${team}`)

/** Marks the queries that the feed does not keep current. They are asked again now and then, and after a change. */
export const FACTS = "facts"

export const useFacts = <A, E>(scope: string, name: string, read: Effect.Effect<A, E>): UseQueryResult<A> =>
  useQuery({
    queryKey: [scope, FACTS, name],
    queryFn: ({ signal }) => run(read, signal),
    staleTime: 0,
    refetchInterval: 30_000,
  })

export const refreshFacts = (): Promise<void> =>
  queries.invalidateQueries({ predicate: ({ queryKey }) => queryKey[1] === FACTS })

/** A refusal often means that the facts on screen are old, so they are read again either way. */
export const change = <A, E>(call: Effect.Effect<A, E>): Promise<A> => run(call).finally(refreshFacts)

const signedIn = Effect.catchTag(api.account.me(), "NotSignedIn", () => Effect.succeed(null))

/** Null while nobody is signed in. */
export const useAccount = (): UseQueryResult<Account | null> => useFacts("session", "account", signedIn)

export const useTeams = (): UseQueryResult<ReadonlyArray<Team>> =>
  useFacts(
    "session",
    "teams",
    Effect.map(api.teams.list(), ({ teams }) => teams),
  )

export const useMembers = (team: TeamId): UseQueryResult<ReadonlyArray<Member>> =>
  useFacts(
    team,
    "members",
    Effect.map(api.reads.members({ path: { team } }), ({ members }) => members),
  )

export const useShares = (): UseQueryResult<Shares> => useFacts(scopeKey(undefined), "shares", api.reads.shares())
