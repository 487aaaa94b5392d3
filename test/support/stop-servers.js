export default async function stopServers() {
  await Promise.all(globalThis.privateServers.map((server) => server.stop()));
}
