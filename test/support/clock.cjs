// Preloaded into the CLI to set its wall clock, which then runs on from TEST_NOW.
const RealDate = Date;
const shift = Number(process.env.TEST_NOW) - RealDate.now();

globalThis.Date = class extends RealDate {
  constructor(...parts) {
    super(...(parts.length > 0 ? parts : [RealDate.now() + shift]));
  }
  static now() {
    return RealDate.now() + shift;
  }
};
