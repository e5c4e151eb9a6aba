import { en } from "./en.ts"
import { zh } from "./zh.ts"
import type { Language } from "../settings.ts"

/** Everything the bot says. English gives the shape, so a sentence missing from another language does not compile. */
export type Catalogue = typeof en

export const catalogues: Readonly<Record<Language, Catalogue>> = { en, zh }
