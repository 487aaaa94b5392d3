/** The layers of src/, top first. Each may import only those below it. Names on one line may not import each other. */
const LAYERS = [
  ['cli/'],
  ['demo/'],
  ['service.ts'],
  ['app.module.ts'],
  ['admin/', 'return-page/', 'monitoring/', 'import/', 'retention/', 'console/'],
  ['reconciliation/'],
  ['webhook-ingress/'],
  ['shop-api/'],
  ['payment-attempts/'],
  ['orders/'],
  ['fulfilment/'],
  ['cases/'],
  ['history/'],
  ['http/'],
  ['sources/'],
  ['work/'],
  ['database/'],
  ['config/'],
  ['providers/'],
  ['spreadsheet/'],
];

const SPEC = '\\.spec\\.ts$';
const inSrc = (names) => `^src/(${names.map((name) => name.replaceAll('.', '\\.')).join('|')})`;
const LAYERED = inSrc(LAYERS.flat());

/** What a provider needs to declare its settings. These files import no other part of config/. */
const SETTINGS_BASE = inSrc(['config/source-settings.ts', 'config/is-http-url.ts']);

const layerRules = LAYERS.flatMap((layer, depth) =>
  layer.map((name) => ({
    name: `${name.replace('/', '')}-imports-only-lower-layers`,
    from: { path: inSrc([name]), pathNot: SPEC },
    to: {
      path: inSrc(LAYERS.slice(0, depth + 1).flat()),
      pathNot: [inSrc([name]), ...(name === 'providers/' ? [SETTINGS_BASE] : [])],
    },
  })),
);

const rules = [
  { name: 'no-cycles', from: {}, to: { circular: true } },
  ...layerRules,
  {
    name: 'single-files-import-no-layer',
    from: { path: '^src/[^/]+$', pathNot: [LAYERED, SPEC] },
    to: { path: LAYERED },
  },
  {
    name: 'every-folder-has-a-layer',
    from: { path: '^src/[^/]+/', pathNot: [LAYERED, '^src/simulator/'] },
    to: {},
  },
  {
    name: 'only-the-registry-knows-a-provider',
    from: { pathNot: ['^src/providers/(registry\\.ts$|[^/]+/)', SPEC] },
    to: { path: '^src/providers/[^/]+/' },
  },
  {
    name: 'providers-do-not-know-each-other',
    from: { path: '^src/providers/([^/]+)/', pathNot: SPEC },
    to: { path: '^src/providers/[^/]+/', pathNot: '^src/providers/$1/' },
  },
  {
    name: 'only-the-demo-uses-the-simulator',
    from: { pathNot: ['^src/(demo|simulator)/', SPEC] },
    to: { path: '^src/simulator/' },
  },
];

module.exports = {
  forbidden: rules.map((rule) => ({ ...rule, severity: 'error' })),
  options: { includeOnly: '^src/', tsPreCompilationDeps: true, tsConfig: { fileName: 'tsconfig.json' } },
};
