import { litellmFile, sluiceFile } from '../features/model-files';
import { expectHeader } from '../features/probes';
import { Testbed } from '../features/testbed';
import { CONNECTIONS, cpuAgainst, inRounds, type Timing } from '../features/rounds';
import { withItem } from '../features/stored-keys.repository';
import type { Variant } from '../features/variants';
import { CHAT } from '../features/workloads';
import { FIGURES } from '../figures';
import { number, type Table } from '../report/format';
import type { Setting } from '../results';
import { warmUp } from './warm-up';

const FEW = 10;

const FORMATS = [
  { title: 'Sluice', write: sluiceFile, isLitellm: false },
  { title: 'LiteLLM', write: litellmFile, isLitellm: true },
];

/** The naming schemes. Each gives a model's name in the file and at the provider, and the name that clients request. */
const NAMINGS = [
  {
    title: 'Exact',
    name: 'model-{item}',
    upstream: 'served-{item}',
    requested: 'model-{item}',
    served: 'served-000000',
  },
  {
    title: 'Wildcards',
    name: 'team-{item}/*',
    upstream: 'served-{item}-*',
    requested: 'team-{item}/small',
    served: 'served-000000-small',
  },
];

/** Measures cost by the number of models, with requests spread evenly over all of them. */
export async function models(pinning: Setting['pinning'], timing: Timing, maxCount: number): Promise<Table> {
  const counts = [Math.min(FEW, maxCount), maxCount];
  const pairs = FORMATS.flatMap((format) =>
    NAMINGS.map((naming) => ({
      titles: [format.title, naming.title],
      variants: counts.map((count) => variantOf(format, naming, count)),
    })),
  );
  const all = pairs.flatMap(({ variants }) => variants);
  const testbed = await Testbed.start(all, pinning);
  for (const variant of all) await warmUp(testbed, variant, timing);
  const cellOf = await inRounds(testbed, all, [CHAT], { ...timing, connections: CONNECTIONS });
  await testbed.stop();
  const rows = pairs.map(({ titles, variants }) => {
    const cells = variants.map((variant) => cellOf(variant, CHAT));
    return [
      ...titles,
      ...cells.map((cell, i) => cpuAgainst(cell, i === 0 ? undefined : cells[0])),
      ...cells.map((cell) => number(cell.spread(FIGURES.ready)?.median)),
    ];
  });
  const each = (figure: string): string[] => counts.map((count) => `${number(count)} models, ${figure}`);
  return { head: ['File', 'Names', ...each('CPU µs'), ...each('ready ms')], rows };
}

function variantOf(format: (typeof FORMATS)[number], naming: (typeof NAMINGS)[number], count: number): Variant {
  const listed = Array.from({ length: count }, (_, item) => ({
    name: withItem(naming.name, item),
    upstream: withItem(naming.upstream, item),
  }));
  return {
    name: `${format.title}, ${naming.title}, ${number(count)} models`,
    file: format.write(listed),
    model: naming.requested,
    spread: { over: 'model', count },
    probes: [
      expectHeader('x-sluice-model', naming.served),
      expectHeader('x-litellm-model-group', format.isLitellm ? withItem(naming.requested, 0) : null),
    ],
  };
}
