/** Calls the service as one user. An object is sent as JSON, and a JSON answer comes back parsed. */
export function apiClient(baseUrl: () => string, token?: string) {
  const send = async (method: string, path: string, body?: unknown, headers: Record<string, string> = {}) => {
    const isRaw = body === undefined || typeof body === 'string' || Buffer.isBuffer(body);
    const response = await fetch(baseUrl() + path, {
      method,
      headers: {
        ...(token && { authorization: `Bearer ${token}` }),
        ...(!isRaw && { 'content-type': 'application/json' }),
        ...headers,
      },
      body: isRaw ? body : JSON.stringify(body),
    });
    const text = await response.text();
    const isJson = response.headers.get('content-type')?.includes('json');
    return { status: response.status, headers: response.headers, body: isJson ? JSON.parse(text) : text };
  };
  return {
    send,
    get: (path: string, headers?: Record<string, string>) => send('GET', path, undefined, headers),
    put: (path: string, body: unknown) => send('PUT', path, body),
    post: (path: string, body?: unknown, headers?: Record<string, string>) => send('POST', path, body, headers),
  };
}
