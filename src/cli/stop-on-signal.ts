/** The first SIGTERM or SIGINT finishes the work in hand. A second one ends the process at once, which is safe too. */
export function stopOnSignal(stop: () => Promise<void>): void {
  const signals = ['SIGTERM', 'SIGINT'];
  const onSignal = (): void => {
    // npm passes on a Ctrl-C that the terminal has already sent, and that echo is no second signal.
    for (const signal of signals) process.on(signal, ignore).off(signal, onSignal);
    setTimeout(() => {
      for (const signal of signals) process.off(signal, ignore);
    }, 500);
    void stop().then(() => process.exit(0));
  };
  for (const signal of signals) process.on(signal, onSignal);
}

function ignore(): void {
  // The process is already stopping.
}
