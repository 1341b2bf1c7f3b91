import { FIGURES } from './figures';
import { number } from './report/format';
import { faultsOf, type Measurement } from './results';

/** Prints one line to stderr for each step of the benchmark. */
export class Progress {
  private done = 0;
  private readonly startedAt = performance.now();

  constructor(private readonly total: number) {}

  step(round: number, target: string, label: string, measurement: Measurement | undefined): void {
    const elapsed = new Date(performance.now() - this.startedAt).toISOString().slice(11, 19);
    const count = `${++this.done}`.padStart(`${this.total}`.length);
    const what = `${round === 0 ? '' : `round ${round}`}`.padEnd(8) + `${target} `.padEnd(19) + `${label} `.padEnd(22);
    console.error(
      `[${count}/${this.total} ${elapsed}] ${what} ${measurement === undefined ? '' : outcome(measurement)}`.trimEnd(),
    );
  }
}

function outcome(measurement: Measurement): string {
  const cpu = FIGURES.cpu.of(measurement);
  return [
    `${number(FIGURES.throughput.of(measurement))}/s`,
    `p50 ${number(FIGURES.p50.of(measurement))} ms`,
    cpu !== null && `${number(cpu)} µs CPU`,
    measurement.load.dropped && `${measurement.load.dropped} dropped`,
    ...faultsOf(measurement).map((fault) => fault.toUpperCase()),
  ]
    .filter(Boolean)
    .join(', ');
}
