import uPlot from "uplot";
import "uplot/dist/uPlot.min.css";

import type { Figure, Histogram } from "./data";
import { html, svg } from "./dom";
import { formatNumber, shorten } from "./format";

const blue = "#1f6fb2";
const paleBlue = "#1f6fb22e";

function plot(title: string, xLabel: string, series: uPlot.Series[], more: Partial<uPlot.Options> = {}) {
  const element = html("figure", {}, html("figcaption", {}, title));
  const axis: uPlot.Axis = {
    stroke: "#66717d",
    font: "11px sans-serif",
    grid: { stroke: "#e9edf1", width: 1 },
    ticks: { show: false },
    values: (_, ticks) => ticks.map((tick) => formatNumber(tick)),
  };
  const options: uPlot.Options = {
    width: 330,
    height: 170,
    legend: { show: false },
    cursor: { show: false },
    padding: [10, 16, 0, 0],
    scales: { x: { time: false }, y: { range: (_, min, max) => uPlot.rangeNum(Math.min(0, min), Math.max(0, max) || 1, 0.05, true) } },
    axes: [{ ...axis, size: 24, space: 62, label: xLabel, labelSize: 16, labelFont: "11px sans-serif" }, { ...axis, size: 52 }],
    series: [{}, ...series.map((each) => ({ points: { show: false }, ...each }))],
    ...more,
  };
  return { element, chart: new uPlot(options, [[], ...series.map(() => [])], element) };
}

export function curveChart(title: string, timeUnit: string) {
  const { element, chart } = plot(title, `${timeUnit}s`, [{ stroke: blue, width: 1.5 }, { width: 0 }, { width: 0 }], {
    bands: [{ series: [2, 3], fill: paleBlue }],
  });
  const update = (times: number[], values: Figure[], halfWidths: Figure[] = []) => {
    const edge = (sign: number) => values.map((value, at) => (value === null ? null : value + sign * (halfWidths[at] ?? 0)));
    chart.setData([times, values, edge(1), edge(-1)]);
  };
  return { element, update };
}

export function histogramChart(title: string) {
  const steps = uPlot.paths.stepped?.({ align: 1 });
  const { element, chart } = plot(title, "% of observations, by value", [{ stroke: blue, fill: paleBlue, paths: steps }]);
  const update = ({ start, width, counts }: Histogram) => {
    const total = counts.reduce((sum, count) => sum + count, 0);
    const shares = [...counts, 0].map((count) => (total > 0 ? (100 * count) / total : 0));
    chart.setData([shares.map((_, bin) => start + bin * width), shares]);
  };
  return { element, update };
}

export interface Interval {
  label: string;
  mean: number;
  halfWidth: number;
  highlighted: boolean;
}

/** A dot and its confidence interval for each scenario. */
export function intervalChart(title: string, intervals: Interval[]): HTMLElement {
  const [left, right, rowHeight] = [Math.min(260, 12 + 6.4 * Math.max(...intervals.map(({ label }) => label.length))), 510, 20];
  const low = Math.min(...intervals.map((each) => each.mean - each.halfWidth));
  const high = Math.max(...intervals.map((each) => each.mean + each.halfWidth));
  const xOf = (value: number) => left + 20 + (high > low ? (value - low) / (high - low) : 0.5) * (right - left - 50);
  const bottom = intervals.length * rowHeight + 4;
  const ticks = (high > low ? [low, (low + high) / 2, high] : [low]).flatMap((value) => [
    svg("line", { class: "grid", x1: xOf(value), x2: xOf(value), y1: 0, y2: bottom }),
    svg("text", { class: "tick", x: xOf(value), y: bottom + 14 }, formatNumber(value, 3)),
  ]);
  const rows = intervals.map(({ label, mean, halfWidth, highlighted }, at) => {
    const y = (at + 0.6) * rowHeight;
    return svg(
      "g",
      { class: highlighted ? "interval best" : "interval" },
      svg("title", {}, `${label}: ${formatNumber(mean)} ± ${formatNumber(halfWidth, 2)}`),
      svg("text", { x: left, y: y + 4 }, shorten(label, 39)),
      svg("line", { x1: xOf(mean - halfWidth), x2: xOf(mean + halfWidth), y1: y, y2: y }),
      svg("circle", { cx: xOf(mean), cy: y, r: 3.5 }),
    );
  });
  return html("figure", {}, html("figcaption", {}, title), svg("svg", { width: right, height: bottom + 20 }, ...ticks, ...rows));
}
