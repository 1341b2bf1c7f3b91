import { litellmFile, sluiceFile } from '../features/model-files';
import { headerIs } from '../features/probes';
import { Rig } from '../features/rig';
import { CONNECTIONS, cpuAgainst, inRounds, type Timing } from '../features/rounds';
import { atTurn } from '../features/stored-keys';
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

/** A model's name in the file and at the provider, and what a client then asks for. */
const NAMINGS = [
  { title: 'Exact', name: 'model-{turn}', upstream: 'served-{turn}', asked: 'model-{turn}', served: 'served-000000' },
  {
    title: 'Wildcards',
    name: 'team-{turn}/*',
    upstream: 'served-{turn}-*',
    asked: 'team-{turn}/small',
    served: 'served-000000-small',
  },
];

/** Cost by the number of models, with requests spread evenly over all of them. */
export async function models(pinning: Setting['pinning'], timing: Timing, most: number): Promise<Table> {
  const counts = [Math.min(FEW, most), most];
  const pairs = FORMATS.flatMap((format) =>
    NAMINGS.map((naming) => ({
      titles: [format.title, naming.title],
      variants: counts.map((count) => variantOf(format, naming, count)),
    })),
  );
  const all = pairs.flatMap(({ variants }) => variants);
  const rig = await Rig.start(all, pinning);
  for (const variant of all) await warmUp(rig, variant, timing);
  const cellOf = await inRounds(rig, all, [CHAT], { ...timing, connections: CONNECTIONS });
  await rig.stop();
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
  const listed = Array.from({ length: count }, (_, turn) => ({
    name: atTurn(naming.name, turn),
    upstream: atTurn(naming.upstream, turn),
  }));
  return {
    name: `${format.title}, ${naming.title}, ${number(count)} models`,
    file: format.write(listed),
    model: naming.asked,
    spread: { over: 'model', count },
    probes: [
      headerIs('x-sluice-model', naming.served),
      headerIs('x-litellm-model-group', format.isLitellm ? atTurn(naming.asked, 0) : null),
    ],
  };
}
