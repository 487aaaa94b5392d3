// Preloaded into a measured process, which then says what it has used so far: on SIGUSR2, and when it ends.
function report() {
  const { maxRSS, userCPUTime, systemCPUTime } = process.resourceUsage();
  console.log(JSON.stringify({ peakMb: (maxRSS * 1024) / 1e6, cpuSeconds: (userCPUTime + systemCPUTime) / 1e6 }));
}
process.on('SIGUSR2', report).on('exit', report);
