// What flowcharts and statecharts share: the drawing area and its arrows.
import { svg } from "./dom";
import { type Arrow, type Size, pathThrough } from "./layout";

export function canvas(size: Size, label: string, ...children: SVGElement[]): SVGSVGElement {
  const head = svg(
    "marker",
    { id: "head", viewBox: "0 0 10 10", refX: 9, refY: 5, markerWidth: 8, markerHeight: 8, markerUnits: "userSpaceOnUse", orient: "auto-start-reverse" },
    svg("path", { d: "M0,0L10,5L0,10z" }),
  );
  const attributes = { class: "canvas", viewBox: `0 0 ${size.width} ${size.height}`, width: size.width, role: "group", "aria-label": label };
  return svg("svg", attributes, svg("defs", {}, head), ...children);
}

export function drawArrow(arrow: Arrow, kind: string): { group: SVGGElement; path: SVGPathElement } {
  const path = svg("path", { d: pathThrough(arrow.points) });
  const label = svg("text", { x: arrow.labelAt.x, y: arrow.labelAt.y - 5 }, arrow.label);
  return { group: svg("g", { class: `arrow ${kind}` }, path, label), path };
}
