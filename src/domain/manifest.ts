/**
 * An import's manifest is a hash tree: each event has a hash, each batch a hash of its events' hashes, and the plan
 * holds only the root. So the server learns nothing of the history before the person confirms, stores one hash however
 * much is imported, and can still tell of any batch whether it was frozen.
 */
import * as Arr from "effect/Array"
import { digest } from "./digest.ts"
import type { Stamp } from "./stamping.ts"

/** All of an event that the server stores or judges it by. Its id stands for its slot. */
export interface Frozen {
  readonly id: string
  readonly turnOrder: number
  readonly sourceSeq: number
  readonly occurredAt: number
  readonly text: string
  readonly cut: boolean
  readonly project: string
  readonly projectAlias: string
  readonly branch: string | null
  readonly stamp: Stamp
}

export const eventHash = ({ stamp, ...event }: Frozen): string =>
  digest(
    JSON.stringify([
      [event.id, event.turnOrder, event.sourceSeq, event.occurredAt, event.text, event.cut],
      [event.project, event.projectAlias, event.branch],
      [stamp.deviceEpoch, stamp.projectEpoch, stamp.taskEpoch, stamp.route],
    ]),
  )

export const batchHash = (eventHashes: ReadonlyArray<string>): string =>
  digest(`batch ${eventHashes.toSorted().join()}`)

const parentOf = (children: ReadonlyArray<string>): string => digest(`node ${children.toSorted().join()}`)

export interface ManifestTree {
  readonly root: string
  /** The hashes that lead from a batch's own to the root. */
  readonly pathOf: (batch: number) => ReadonlyArray<string>
}

export const treeOf = (level: ReadonlyArray<string>): ManifestTree => {
  if (level.length <= 1) return { root: level[0] ?? batchHash([]), pathOf: () => [] }
  const above = treeOf(Arr.chunksOf(level, 2).map((pair) => (pair.length === 1 ? pair[0] : parentOf(pair))))
  return {
    root: above.root,
    pathOf: (batch) => [...Arr.fromNullable(level[batch ^ 1]), ...above.pathOf(batch >> 1)],
  }
}

export const rootFrom = (batch: string, path: ReadonlyArray<string>): string =>
  path.reduce((hash, sibling) => parentOf([hash, sibling]), batch)
