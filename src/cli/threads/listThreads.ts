import * as Effect from "effect/Effect"
import { type Listing, listingOf } from "../../threads/listing.ts"
import { action } from "../kit/command.ts"
import { assistantOption, switchOption } from "../kit/options.ts"
import { result } from "../kit/output.ts"
import { currentScreen, type Screen } from "../kit/screen.ts"
import { count } from "../kit/text.ts"
import { threadTable } from "./threadLists.ts"
import { whichAssistant } from "./whichAssistant.ts"

const listingWords = ({ threads, unattached }: Listing, attachCommand: string, screen: Screen): string => {
  const rows = threads.length > 0 ? threadTable(threads, screen) : "No threads to show. Start one with `ally new`."
  if (unattached === 0) return rows
  return `${rows}\n\n${count(unattached, "unattached thread")}, begun without Ally. See \`${attachCommand}\`.`
}

export const listThreads = action(
  { all: switchOption("all", "Include archived threads"), assistant: assistantOption },
  Effect.fn("ally threads")(function* (input) {
    const listing = yield* whichAssistant(input.assistant).pipe(
      Effect.flatMap((assistant) => listingOf(assistant, { archived: input.all })),
      Effect.catchTag("NoAssistant", () => Effect.succeed<Listing>({ threads: [], unattached: 0 })),
    )
    const flag = input.assistant === undefined ? "" : ` --assistant ${input.assistant}`
    const screen = yield* currentScreen
    yield* result(listing, () => listingWords(listing, `ally attach --list${flag}`, screen))
  }),
)
