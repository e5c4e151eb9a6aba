import type { KeyboardEvent } from "react"

/** Safari ends a composition before it reports the Enter that ended it, and marks that key only by this code. */
const COMPOSING = 229

/** An Enter that means "send": neither a new line, nor the choice of a word in an input method. */
export const isPlainEnter = ({ key, shiftKey, nativeEvent }: KeyboardEvent): boolean =>
  key === "Enter" && !shiftKey && !nativeEvent.isComposing && nativeEvent.keyCode !== COMPOSING
