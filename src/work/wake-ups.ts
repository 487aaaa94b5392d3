/** Tells other processes that work is due. Without it, as without Redis, their sweeps find the work within a second. */
export abstract class WakeUps {
  abstract send(kind: string): void;
  abstract listen(onWakeUp: (kind: string) => void): void;
}

export const NO_WAKE_UPS: WakeUps = { send: () => undefined, listen: () => undefined };
