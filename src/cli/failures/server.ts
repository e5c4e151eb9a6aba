import type { CannotListen } from "../../cloud/http/serve.ts"
import type { InvalidUserName, UnfitPassword, UserExists } from "../../cloud/SignIn.ts"
import type { Wording } from "./wording.ts"

export type ServerFailure = CannotListen | InvalidUserName | UserExists | UnfitPassword

export const serverWording: Wording<ServerFailure> = {
  CannotListen: ({ host, port, reason }) =>
    reason === "EADDRINUSE"
      ? `Port ${port} is in use. Free it, or choose another with \`ally server start --port N\` (0 picks a free one).`
      : `Cannot listen on ${host}, port ${port} (${reason}). Choose an address of this machine with --host, or another --port.`,
  InvalidUserName: () =>
    "That cannot name a user. Use up to 64 letters, digits and the signs . _ - + @, starting with a letter or digit.",
  UserExists: ({ user }) => `There is already a user named ${user}. Choose another name.`,
  UnfitPassword: ({ shortest, longest }) => `A password has ${shortest} to ${longest} characters. Choose another.`,
}
