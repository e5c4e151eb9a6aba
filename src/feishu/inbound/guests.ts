/**
 * What a role lets a person do. A guest acts only in groups, only on threads that the group has held, and approves
 * nothing. A handle needs no check here: to a guest's `Viewer`, no other thread exists.
 */
import type { Role } from "../Access.ts"
import type { Command } from "./commands.ts"

/** A `stranger` is not even answered. A `refused` guest is told why. */
export type Admission = "admitted" | "refused" | "stranger"

export interface Place {
  readonly inGroup: boolean
  /** Whether the chat or topic has a thread. If not, a prompt would start one. */
  readonly bound: boolean
}

const openToGuests = (command: Command, { bound }: Place): boolean => {
  switch (command._tag) {
    case "Prompt":
      return bound
    case "Takeover":
      return !command.force
    case "New":
    case "Attach":
    case "AttachAll":
    case "Decide":
    case "Pair":
      return false
    case "Threads":
    case "Status":
    case "Codex":
    case "Stop":
    case "Rename":
    case "Archive":
    case "Watch":
    case "Unwatch":
    case "Help":
    case "Misused":
    case "Unknown":
      return true
  }
}

export const isHeard = (role: Role | undefined, inGroup: boolean): boolean =>
  role === "allowed" || (role === "guest" && inGroup)

export const admission = (role: Role | undefined, command: Command, place: Place): Admission => {
  if (!isHeard(role, place.inGroup)) return "stranger"
  return role === "allowed" || openToGuests(command, place) ? "admitted" : "refused"
}
