export interface PlotProps {
  readonly kind: 'bars' | 'lines';
  readonly height: number;
  /** The data points. Each has a `label`, and a value under the name of each series. */
  readonly points: Record<string, string | number | null>[];
  readonly series: { readonly name: string; readonly label: string; readonly color: string }[];
  readonly format: (value: number) => string;
  /** True if the values are counts, so that the axis shows no decimals. */
  readonly integersOnly?: boolean;
}
