import type { Estimate, Figure } from "./data";

export function formatNumber(value: Figure | undefined, digits = 4): string {
  if (value === null || value === undefined) return "–";
  const size = Math.abs(value);
  if (size !== 0 && (size < 1e-4 || size >= 1e15)) return value.toExponential(digits - 2);
  return value.toLocaleString("en-US", size >= 1000 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: digits });
}

export function formatShare(share: number): string {
  return `${Math.round(share * 100)} %`;
}

/** Where runs failed there is no mean of all, and that of the others stands in, under a warning. */
export function usable<T>(estimate: Estimate<T>): Estimate<T> {
  return estimate.withoutFailed ?? estimate;
}

export function formatEstimate(given: Estimate<Figure | Figure[]>): string {
  const { mean, halfWidth } = usable(given);
  if (Array.isArray(mean)) {
    const widths = Array.isArray(halfWidth) ? halfWidth : [];
    const items = mean.slice(0, 12).map((each, at) => formatEstimate({ mean: each, halfWidth: widths[at] ?? null }));
    return items.join(", ") + (mean.length > 12 ? ", …" : "");
  }
  return formatNumber(mean) + (typeof halfWidth === "number" && halfWidth > 0 ? ` ± ${formatNumber(halfWidth, 2)}` : "");
}

/** As it would be typed. */
export function formatSetting(value: unknown): string {
  return typeof value === "string" ? value : JSON.stringify(value);
}

export function shorten(text: string, most: number): string {
  return text.length > most ? `${text.slice(0, most - 1)}…` : text;
}
