import * as Either from "effect/Either"
import { expect, it } from "vitest"
import { serverAddress } from "../../src/domain/serverAddress.ts"
import { haltAfterCheckIn, haltOnLeaving, haltOnPause, syncStateOf } from "../../src/domain/syncState.ts"

it.each([
  [" HTTPS://Ally.Example.com:443/ ", "https://ally.example.com"],
  ["ally.example.com/record/", "https://ally.example.com/record"],
  ["ally.example.com:80", "https://ally.example.com:80"],
  ["１２７．０．０．１：７４１０", "http://127.0.0.1:7410"],
  ["localhost:7410", "http://localhost:7410"],
  ["http://[::1]:7410", "http://[::1]:7410"],
  ["http://ally.example.com", "plainHttp"],
  ["http://127.0.0.1.example.com", "plainHttp"],
  ["http://localhost.example.com", "plainHttp"],
  ["https://founder:secret@ally.example.com", "extras"],
  ["https://ally.example.com/?team=1", "extras"],
  ["ftp://ally.example.com", "malformed"],
  ["", "malformed"],
])("reads the address %j as %s", (typed, expected) => {
  expect(Either.getOrElse(serverAddress(typed), ({ problem }) => problem)).toBe(expected)
})

const counts = { acked: 5, pending: 0, rejected: 0, expired: 0, lost: 0 }
const settled = { ...counts, signedIn: true, enabled: true, halt: null, failed: false, withheld: 0, unconfirmed: 0 }

it.each([
  [{}, "synced"],
  [{ signedIn: false }, "signedOut"],
  [{ enabled: false }, "off"],
  [{ halt: "paused", failed: true }, "paused"],
  [{ failed: true }, "blocked"],
  [{ rejected: 1, pending: 1 }, "incomplete"],
  [{ rejected: 2, withheld: 1 }, "incomplete"],
  [{ rejected: 1, withheld: 1 }, "synced"],
  [{ rejected: 1, withheld: 1, pending: 1 }, "pending"],
  [{ expired: 1 }, "incomplete"],
  [{ lost: 1 }, "incomplete"],
  [{ pending: 1 }, "pending"],
  [{ unconfirmed: 1 }, "pending"],
])("calls sync with %j %s", (facts, state) => {
  expect(syncStateOf({ ...settled, ...facts })).toBe(state)
})

const active = { state: "active", restored: false }

it.each(["paused", "needsResume", "restored"])("ends %s only when a person on this device resumes", (halt) => {
  expect(haltAfterCheckIn(halt, active, false)).toBe(halt)
  expect(haltAfterCheckIn(halt, active, true)).toBeNull()
})

it("follows a pause made elsewhere, unless this device has stopped too", () => {
  expect(haltAfterCheckIn(null, { ...active, state: "paused" }, false)).toBe("pausedRemotely")
  expect(haltAfterCheckIn("pausedRemotely", active, false)).toBeNull()
  expect(haltAfterCheckIn(haltOnLeaving("pausedRemotely"), active, false)).toBe("needsResume")
})

it("lets nothing undo a revocation, or hide a restore", () => {
  expect(haltAfterCheckIn("revoked", { ...active, restored: true }, true)).toBe("revoked")
  expect(haltAfterCheckIn("paused", { ...active, restored: true }, true)).toBe("restored")
  for (const halt of ["revoked", "restored"]) expect([haltOnPause(halt), haltOnLeaving(halt)]).toEqual([halt, halt])
})
