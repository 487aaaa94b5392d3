import { createHash } from 'node:crypto';
import { type Language, type Screen, SCREENS, WORDING } from './wording.js';

const STYLE = `
:root { color-scheme: light dark; --page: #f5f6f8; --card: #fff; --ink: #1b2029; --soft: #535c6b; --line: #dfe3e9; --busy: #2f55d4; --good: #16794a; --notice: #9a5b00 }
@media (prefers-color-scheme: dark) {
  :root { --page: #101318; --card: #1a1e26; --ink: #eceff4; --soft: #a7b0bf; --line: #2e3542; --busy: #8fa8ff; --good: #5fd39a; --notice: #f0b858 }
}
body { margin: 0; min-height: 100dvh; display: grid; place-items: center; background: var(--page); color: var(--ink); font: 1rem/1.5 system-ui, sans-serif }
main { box-sizing: border-box; width: min(28rem, 100vw - 2rem); padding: 2.5rem 1.75rem; border: 1px solid var(--line); border-radius: 1rem; background: var(--card); text-align: center }
h1 { margin: 1rem 0 .5rem; font-size: 1.5rem; line-height: 1.25 }
p { margin: 0; color: var(--soft); text-wrap: balance }
small { display: block; margin-top: 1rem; color: var(--soft) }
a { display: inline-block; margin-top: 1.75rem; padding: .7rem 1.4rem; border-radius: .5rem; background: var(--ink); color: var(--card); font-weight: 600; text-decoration: none }
a:focus-visible { outline: 3px solid var(--busy); outline-offset: 2px }
svg { width: 3.5rem; height: 3.5rem; fill: none; stroke-width: 1.5; stroke-linecap: round; stroke-linejoin: round }
.busy { stroke: var(--busy) } .good { stroke: var(--good) } .notice { stroke: var(--notice) }
@media (prefers-reduced-motion: no-preference) { .busy { animation: turn 1.4s linear infinite } }
@keyframes turn { to { transform: rotate(1turn) } }
`;

/** Fetches the page again, ever less often, and swaps in its state. A tab that nobody looks at asks nothing. */
const SCRIPT = `
const state = document.getElementById('state');
for (let pause = 1500; state.querySelector('small'); pause = Math.min(pause * 1.25, 30000)) {
  await new Promise((resolve) => setTimeout(resolve, pause));
  if (document.hidden) await new Promise((resolve) => document.addEventListener('visibilitychange', resolve, { once: true }));
  const page = await fetch(location.href, { headers: { accept: 'text/html' } }).then((answer) => (answer.ok ? answer.text() : '')).catch(() => '');
  const next = new DOMParser().parseFromString(page, 'text/html');
  const news = next.getElementById('state');
  if (!news || news.innerHTML === state.innerHTML) continue;
  state.replaceChildren(...news.childNodes);
  document.title = next.title;
}
`;

const ICONS = {
  busy: '<path d="M12 2a10 10 0 1 1-10 10"/>',
  good: '<circle cx="12" cy="12" r="10"/><path d="m7.5 12.5 3 3 6-7"/>',
  notice: '<circle cx="12" cy="12" r="10"/><path d="M12 11v6M12 7.25v.5"/>',
};

export const CONTENT_SECURITY_POLICY = [
  "default-src 'none'",
  `style-src ${hashOf(STYLE)}`,
  `script-src ${hashOf(SCRIPT)}`,
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
].join('; ');

export function renderPage(screen: Screen, language: Language, continueUrl: string | null): string {
  const { tone, waiting } = SCREENS[screen];
  const {
    updates,
    backToShop,
    [screen]: [heading, text],
  } = WORDING[language];
  return `<!doctype html>
<html lang="${language}">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${heading}</title>
<style>${STYLE}</style>
${waiting ? `<script type="module">${SCRIPT}</script><noscript><meta http-equiv="refresh" content="10"></noscript>` : ''}
</head>
<body>
<main>
<div id="state" role="status">
<svg class="${tone}" viewBox="0 0 24 24" aria-hidden="true">${ICONS[tone]}</svg>
<h1>${heading}</h1>
<p>${text}</p>
${waiting ? `<small>${updates}</small>` : ''}
${continueUrl ? `<a href="${asAttribute(continueUrl)}" rel="noreferrer">${backToShop}</a>` : ''}
</div>
</main>
</body>
</html>
`;
}

function asAttribute(text: string): string {
  return text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

function hashOf(source: string): string {
  return `'sha256-${createHash('sha256').update(source).digest('base64')}'`;
}
