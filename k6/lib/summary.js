import { target } from './target.js';

/** Prints a row for each scenario, and also writes the results as JSON if `RESULT_FILE` is set. */
export function summarise(data, scenarios, secondsOf) {
  const results = Object.keys(scenarios).map((name) => resultOf(data.metrics, name, secondsOf(name)));
  const broken = Object.entries(data.metrics).flatMap(([metric, { thresholds = {} }]) =>
    Object.entries(thresholds).flatMap(([rule, { ok }]) => (ok ? [] : `${metric} ${rule}`)),
  );
  const verdict = broken.length === 0 ? 'PASSED: every response was correct.' : `FAILED:\n  ${broken.join('\n  ')}`;
  const output = {
    stdout: `\nTarget: ${target.name}. Times are milliseconds to the last byte.\n\n${table(results)}\n\n${verdict}\n`,
  };
  if (__ENV.RESULT_FILE) output[__ENV.RESULT_FILE] = JSON.stringify(results);
  return output;
}

function resultOf(metrics, name, seconds) {
  const of = (metric) => metrics[`${metric}{scenario:${name}}`]?.values ?? {};
  const succeeded = of('last_byte').count ?? 0;
  const percentiles = (values) =>
    succeeded === 0
      ? null
      : { p50: values.med, p95: values['p(95)'], p99: values['p(99)'], p999: values['p(99.9)'], max: values.max };
  return {
    name,
    succeeded,
    failed: of('failed').count ?? 0,
    dropped: of('dropped_iterations').count ?? 0,
    seconds,
    lastByteMs: percentiles(of('last_byte')),
    firstByteMs: percentiles(of('first_byte')),
    bytesSent: of('data_sent').count ?? null,
    bytesReceived: of('data_received').count ?? null,
  };
}

function table(results) {
  const ms = (value) => value?.toFixed(2) ?? '-';
  const rows = [
    ['case', 'ok', 'failed', 'dropped', 'ok/s', 'p50', 'p95', 'p99', 'p99.9', 'first byte p50'],
    ...results.map(({ name, succeeded, failed, dropped, seconds, lastByteMs, firstByteMs }) => [
      ...[name, succeeded, failed, dropped, (succeeded / seconds).toFixed(0)].map(String),
      ...[lastByteMs?.p50, lastByteMs?.p95, lastByteMs?.p99, lastByteMs?.p999, firstByteMs?.p50].map(ms),
    ]),
  ];
  const widths = rows[0].map((_, column) => Math.max(...rows.map((row) => row[column].length)));
  return rows
    .map((row) => row.map((cell, i) => (i === 0 ? cell.padEnd(widths[i]) : cell.padStart(widths[i]))).join('  '))
    .join('\n');
}
