import { setTimeout as sleep } from 'node:timers/promises';

/** For the moments when work is held open on purpose, and so cannot be drained. */
export async function until(condition: () => unknown, timeoutMs = 30_000) {
  const deadline = Date.now() + timeoutMs;
  while (!(await condition())) {
    if (Date.now() > deadline) throw new Error(`Gave up waiting for ${condition}`);
    await sleep(20);
  }
}

/** Something that a simulator can be told to wait for. */
export function gate() {
  let open!: () => void;
  const opened = new Promise<void>((resolve) => (open = resolve));
  return { opened, open };
}
