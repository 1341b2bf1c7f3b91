export interface PlotProps {
  readonly kind: 'bars' | 'lines';
  readonly height: number;
  /** Each has a `label`, and a value under the name of each series. */
  readonly points: Record<string, string | number | null>[];
  readonly series: { readonly name: string; readonly label: string; readonly color: string }[];
  readonly format: (value: number) => string;
  /** Its values are counts. */
  readonly whole?: boolean;
}
