import { shortId } from "../../domain/naming.ts"
import { clipToWidth, count, printableLine, table } from "../kit/text.ts"

/** For each failure of an area: what happened, then what to do. */
export type Wording<F extends { readonly _tag: string }> = {
  readonly [Tag in F["_tag"]]: (error: Extract<F, { readonly _tag: Tag }>) => string
}

/** Someone else's words, made fit for the middle of a sentence. */
export const quoted = (reason: string): string => clipToWidth(printableLine(reason).trim().replace(/\.$/, ""), 300)

interface Choice {
  readonly typed: string
  readonly candidates: ReadonlyArray<{ readonly id: string; readonly label: string }>
}

export const candidateTable = ({ candidates }: Choice): string =>
  table(
    candidates.map(({ id, label }) => [shortId(id), label]),
    "  ",
  )

export const choose = (noun: string, choice: Choice): string =>
  `${count(choice.candidates.length, noun)} fit "${quoted(choice.typed)}". Name one by its id:\n${candidateTable(choice)}`
