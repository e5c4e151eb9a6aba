import * as fc from "effect/FastCheck"
import { expect, it } from "vitest"
import { trackChanges } from "../../src/desk/listChanges.ts"
import { withChanges } from "../../src/protocol/desk/threads.ts"

const edit = fc.record({
  deed: fc.constantFrom("prompt", "prompt", "rename", "rename", "remove", "restart"),
  handle: fc.constantFrom(..."abcdef"),
  askers: fc.subarray([0, 1, 2]),
})

it("brings each tab's list to the present one, however long it has been away", () => {
  fc.assert(
    fc.property(fc.array(edit, { minLength: 20, maxLength: 60 }), (edits) => {
      let [threads, changesSince] = [[] as Array<{ handle: string; title: string }>, trackChanges(0)]
      const tabs = [0, 1, 2].map(() => ({ threads: [], revision: undefined }))
      for (const [at, { deed, handle, askers }] of edits.entries()) {
        const [edited, others] = [{ handle, title: `${at}` }, threads.filter((each) => each.handle !== handle)]
        if (deed === "prompt") threads = [edited, ...others]
        else if (deed === "rename") threads = threads.map((each) => (each.handle === handle ? edited : each))
        else if (deed === "remove") threads = others
        else changesSince = trackChanges(1000 * (at + 1))
        for (const asker of askers) {
          const changes = changesSince(threads, tabs[asker].revision)
          tabs[asker] = { threads: withChanges(tabs[asker].threads, changes), revision: changes.revision }
          expect(tabs[asker].threads).toEqual(threads)
        }
      }
    }),
    { seed: 1, numRuns: 200 },
  )
})
