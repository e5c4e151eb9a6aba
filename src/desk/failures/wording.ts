import type { Bilingual } from "../../protocol/desk/errors.ts"

/** For each failure of an area: what happened, then what to do. */
export type Wording<F extends { readonly _tag: string }> = {
  readonly [Tag in F["_tag"]]: (error: Extract<F, { readonly _tag: Tag }>) => Bilingual
}
