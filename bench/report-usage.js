// Preloaded into a measured process, which then answers SIGUSR2 with a line on what it has used so far.
process.on('SIGUSR2', () => {
  const { maxRSS, userCPUTime, systemCPUTime } = process.resourceUsage();
  console.log(JSON.stringify({ peakMb: (maxRSS * 1024) / 1e6, cpuSeconds: (userCPUTime + systemCPUTime) / 1e6 }));
});
