import type { UnusableCertificate } from "../../cloud/http/certificate.ts"
import type { CannotListen } from "../../cloud/http/listen.ts"
import type { InvalidUserName, UnfitPassword, UserExists } from "../../cloud/SignIn.ts"
import type { InvalidTelemetrySetting } from "../../cloud/telemetry/otelSettings.ts"
import type { UnknownUser } from "../../cloud/users.ts"
import type { Wording } from "./wording.ts"

export type ServerFailure =
  | (CannotListen | UnusableCertificate | InvalidTelemetrySetting)
  | (InvalidUserName | UserExists | UnknownUser | UnfitPassword)

const certificateWords: Record<UnusableCertificate["problem"], string> = {
  unreadable: "cannot be read. Check the path, and that this user may read it.",
  noCertificate: "holds no usable certificate. Give --tls-cert a PEM file that begins with the server's own.",
  noKey: "holds no usable key. Give --tls-key a PEM file without a passphrase.",
  otherKey: "is not the key of that certificate. Give the two that belong together.",
}

export const serverWording: Wording<ServerFailure> = {
  CannotListen: ({ host, port, reason, metrics }) => {
    const flag = metrics ? "--metrics-" : "--"
    return reason === "EADDRINUSE"
      ? `Port ${port} is in use. Free it, or choose another with \`ally server start ${flag}port N\` (0 picks a free one).`
      : `Cannot listen on ${host}, port ${port} (${reason}). Choose an address of this machine with ${flag}host, or another ${flag}port.`
  },
  UnusableCertificate: ({ file, problem }) => `${file} ${certificateWords[problem]}`,
  InvalidTelemetrySetting: ({ variable, wanted }) => `${variable} must be ${wanted}. Correct it, or unset it.`,
  UnknownUser: ({ user }) => `There is no user named ${user} in this database. See \`ally server users\`.`,
  InvalidUserName: () =>
    "That cannot name a user. Use up to 64 letters, digits and the signs . _ - + @, starting with a letter or digit.",
  UserExists: ({ user }) => `There is already a user named ${user}. Choose another name.`,
  UnfitPassword: ({ shortest, longest }) => `A password has ${shortest} to ${longest} characters. Choose another.`,
}
