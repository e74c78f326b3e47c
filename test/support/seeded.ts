import fc from "fast-check";

/** `npm run test:soak` sets this. */
export const IS_LONG = process.env.SOAK === "long";

/** Asserts a property, on the same inputs each time. */
export function forAll(arbitraries: unknown[], holds, numRuns = 500) {
  fc.assert(
    fc.property(...arbitraries, (...values) => void holds(...values)),
    { seed: 20310405, numRuns },
  );
}

export const oneOf = (...values) => fc.constantFrom(...values);

/** The text with each letter in either case. */
export const inAnyCase = (text: string) => fc.mixedCase(fc.constant(text));

/** Text made of these pieces and a few stray characters, which gets further into a parser than noise does. */
export const jumble = (...pieces: string[]) =>
  fc
    .array(fc.oneof({ arbitrary: oneOf(...pieces), weight: 8 }, fc.string({ unit: "binary", maxLength: 2 })), {
      maxLength: 14,
      size: "max",
    })
    .map((parts) => parts.join(""));

/** Random choices that come out the same for the same seed. */
export function dice(seed: number) {
  let state = seed;
  const fraction = () => {
    state = (state + 0x9e3779b9) | 0;
    const mixed = Math.imul(state ^ (state >>> 16), 0x21f0aaad);
    const again = Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97);
    return ((again ^ (again >>> 15)) >>> 0) / 2 ** 32;
  };
  return {
    fraction,
    chance: (odds: number) => fraction() < odds,
    pick: (values) => values[Math.floor(fraction() * values.length)],
  };
}
