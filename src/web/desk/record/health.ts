import { useQuery, type UseQueryResult } from "@tanstack/react-query"
import type { Health } from "../../../protocol/desk/record.ts"
import { run } from "../../kit/client.ts"
import { api, STORED } from "../api.ts"

export const useHealth = (): UseQueryResult<Health> =>
  useQuery({ queryKey: [STORED, "health"], queryFn: ({ signal }) => run(api.record.health(), signal) })

/** The address of the active account's server. */
export const useServer = (): string => useHealth().data?.accounts.find(({ active }) => active)?.url ?? ""
