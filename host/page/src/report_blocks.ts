// The report's flowchart and its table of blocks.
import { type BlockFigures, type Estimate, type MemberState, type Report, type Scenario, typeAt } from "./data";
import { html, table } from "./dom";
import { Flowchart } from "./flowchart";
import { formatEstimate, formatNumber, formatShare, usable } from "./format";
import { Statechart } from "./statechart";

const mostCharts = 12;
const mostRows = 300;

function figureOf(block: BlockFigures | undefined, name: string, part?: string): Estimate | undefined {
  const entry = block?.[name];
  if (typeof entry !== "object") return undefined;
  const isGroup = !("halfWidth" in entry);
  return isGroup ? entry[part ?? "mean"] : part === undefined ? (entry as Estimate) : undefined;
}

function meanOf(block: BlockFigures | undefined, name: string, part?: string): number | undefined {
  const figure = figureOf(block, name, part);
  return (figure && usable(figure).mean) ?? undefined;
}

export function flowcharts({ structure, replay }: Report, { statistics = {} }: Scenario, width: number): Node[] {
  const shares = Object.entries(statistics).map(([name, block]) => ({ name, share: meanOf(block, "utilization") ?? 0 }));
  const busiest = shares.reduce((best, each) => (each.share > best.share ? each : best), { name: "", share: 0 });
  const nodes: Node[] = [];
  const waiting = [{ prefix: "", type: typeAt(structure, structure.top) }];
  for (const [drawn, { prefix, type }] of waiting.entries()) {
    if (drawn >= mostCharts) break;
    const bottleneck = new Set<string>();
    const states = type.members.map((member, at): MemberState => {
      const row = prefix + member.name + (member.population ? "[]" : "");
      const inner = typeAt(structure, member.inner);
      if (!inner.wrapper && inner.members.length > 0) waiting.push({ prefix: `${row}.`, type: inner });
      if (busiest.name === row || busiest.name.startsWith(`${row}.`)) bottleneck.add(member.name);
      const [block, last] = [statistics[row], prefix === "" ? replay?.snapshot.members[at] : undefined];
      const [count, utilization] = [meanOf(block, "count"), meanOf(block, "utilization")];
      const first = Object.keys(block ?? {})[1];
      if (count !== undefined) return { count: Math.round(count), utilization, members: last?.members };
      return first ? { utilization, mean: utilization === undefined ? meanOf(block, first) : undefined } : { members: last?.members };
    });
    for (const link of type.links) if (link.kind === "uses" && prefix + link.to === busiest.name) bottleneck.add(link.from);
    const chart = new Flowchart(structure, type, width, (selected) => chart.update(states, { selected, bottleneck }));
    chart.update(states, { bottleneck });
    if (prefix === "") chart.label(replay?.snapshot.traffic ?? {});
    else nodes.push(html("h3", {}, `Inside ${prefix.slice(0, -1)}`));
    nodes.push(chart.element);
    for (const { name, diagram } of type.members) if (diagram) nodes.push(html("h3", {}, prefix + name), new Statechart(diagram, name).element);
    if (type.omitted > 0) nodes.push(html("p", {}, `${formatNumber(type.omitted)} more blocks are not drawn.`));
  }
  if (busiest.name) nodes.unshift(html("p", {}, "The bottleneck is ", html("b", {}, busiest.name), `, with the highest utilisation: ${formatShare(busiest.share)}.`));
  return nodes;
}

export function blockTable({ statistics = {} }: Scenario): HTMLElement | undefined {
  const rows = Object.entries(statistics)
    .slice(0, mostRows)
    .flatMap(([name, block]) => {
      const cell = (statistic: string, part?: string) => (meanOf(block, statistic, part) === undefined ? "" : formatNumber(meanOf(block, statistic, part)));
      const own = Object.keys(block).filter((key) => !["type", "count", "size"].includes(key) && meanOf(block, key) !== undefined);
      const lines = own.map((key) => [key, formatEstimate(figureOf(block, key) as Estimate), cell(key, "p90"), cell(key, "max")]);
      const head = [html("b", {}, name), block.type as string, cell("count"), cell("size")];
      return (lines.length > 0 ? lines : [["", "", "", ""]]).map((line, at) => [...(at === 0 ? head : ["", "", "", ""]), ...line]);
    });
  return rows.length > 0 ? table(["block", "type", "count", "inside at the end", "statistic", "mean", "p90", "max"], rows, "figures blocks") : undefined;
}
