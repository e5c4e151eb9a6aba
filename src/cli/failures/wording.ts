import { clip, oneLine } from "../text.ts"

/** For each failure of an area: what happened, then what to do. */
export type Wording<F extends { readonly _tag: string }> = {
  readonly [Tag in F["_tag"]]: (error: Extract<F, { readonly _tag: Tag }>) => string
}

/** Someone else's words, made fit for the middle of a sentence. */
export const quoted = (reason: string): string => clip(oneLine(reason).trim().replace(/\.$/, ""), 300)
