/** Tests run the built `ally`, so it is brought up to date before the first one. */
export const setup = async () => {
  await import("../scripts/build.ts")
}
