/** What went wrong, as its title, and what to do about it, as its message. */
export class Problem extends Error {
  constructor(title, advice, code) {
    super(advice);
    Object.assign(this, { title, code });
  }
}

export function unreachable() {
  return new Problem(
    "The server cannot be reached",
    "Check that “brogue serve” is still running and that you are online, then try again.",
  );
}
