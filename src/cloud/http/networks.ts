import { BlockList, isIP } from "node:net"

export type Networks = (address: string) => boolean

const familyOf = (address: string): "ipv4" | "ipv6" => (isIP(address) === 4 ? "ipv4" : "ipv6")

const isNetwork = (entry: string): boolean => {
  const [, address = "", bits = "1"] = /^([^/]+)(?:\/([1-9]\d*))?$/.exec(entry) ?? []
  return isIP(address) !== 0 && Number(bits) <= (isIP(address) === 4 ? 32 : 128)
}

/** Addresses and ranges as people list them: `10.0.0.5, 10.1.0.0/16`. A range of everyone is none. */
export const parseNetworks = (typed: string): ReadonlyArray<string> | undefined => {
  const entries = typed.split(/[\s,、]+/).filter(Boolean)
  return entries.length > 0 && entries.every(isNetwork) ? entries : undefined
}

export const networks = (entries: ReadonlyArray<string>): Networks => {
  const list = new BlockList()
  for (const [address = "", bits] of entries.map((entry) => entry.split("/"))) {
    if (bits === undefined) list.addAddress(address, familyOf(address))
    else list.addSubnet(address, Number(bits), familyOf(address))
  }
  return (address) => entries.length > 0 && list.check(address, familyOf(address))
}
