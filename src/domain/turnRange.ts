export interface TurnRange {
  readonly from: number
  readonly to: number
}

/** `3` or `2-5`, with any dash that a keyboard gives. Turns count from 1. */
export const turnRange = (typed: string): TurnRange | undefined => {
  const [, first, last = first] = /^(\d{1,9})(?:\s*(?:\p{Pd}+|[~−]|\.\.)\s*(\d{1,9}))?$/u.exec(typed) ?? []
  const [from, to] = [Number(first), Number(last)]
  return from >= 1 && from <= to ? { from, to } : undefined
}
