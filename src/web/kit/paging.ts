import type { UseInfiniteQueryResult } from "@tanstack/react-query"

export interface Paging {
  /** Asks for the next page. Absent on the last one. It may be called at any time. */
  readonly loadMore?: (() => unknown) | undefined
}

/** It waits out a read that is under way, or one that failed. The render that follows either asks again. */
export const moreOf = ({
  hasNextPage,
  isFetching,
  isError,
  fetchNextPage,
}: UseInfiniteQueryResult): Paging["loadMore"] =>
  hasNextPage ? () => isFetching || isError || fetchNextPage({ cancelRefetch: false }) : undefined
