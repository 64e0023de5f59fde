// Places boxes and routes arrows with dagre, and folds a chart that is too wide into rows, as text wraps.
import dagre from "@dagrejs/dagre";

export interface Point {
  x: number;
  y: number;
}

/** Placed by its centre. */
export interface Box extends Point {
  width: number;
  height: number;
}

export interface Arrow {
  from: Box;
  to: Box;
  label: string;
  weight: number;
  points: Point[];
  labelAt: Point;
}

export interface Size {
  width: number;
  height: number;
}

export const margin = 22;

export function arrowBetween(from: Box, to: Box, label: string, weight = 1): Arrow {
  return { from, to, label, weight, points: [], labelAt: { x: 0, y: 0 } };
}

export function layOut(boxes: Box[], arrows: Arrow[]): Size {
  if (boxes.length === 0) return { width: 0, height: 0 };
  const graph = new dagre.graphlib.Graph({ multigraph: true });
  graph.setGraph({ rankdir: "LR", nodesep: 22, edgesep: 14, ranksep: 34, marginx: margin, marginy: 12 });
  const ids = new Map(boxes.map((box, at) => [box, `n${at}`]));
  const edgeOf = (arrow: Arrow, at: number) => ({ v: ids.get(arrow.from) ?? "", w: ids.get(arrow.to) ?? "", name: `e${at}` });
  for (const [box, id] of ids) graph.setNode(id, box);
  arrows.forEach((arrow, at) => {
    if (arrow.from === arrow.to) return;
    graph.setEdge(edgeOf(arrow, at), { weight: arrow.weight, width: Math.max(1, 6 * arrow.label.length - 14), height: 14, labelpos: "c" });
  });
  dagre.layout(graph);
  arrows.forEach((arrow, at) => {
    if (arrow.from === arrow.to) return loopOver(arrow);
    const edge = graph.edge(edgeOf(arrow, at)) as Point & { points: Point[] };
    const side = Math.sign(arrow.to.x - arrow.from.x);
    const end = (box: Box, near: Point | undefined, way: number) => ({
      x: box.x + (way * box.width) / 2,
      y: box.y + Math.max(-0.3, Math.min(0.3, ((near?.y ?? box.y) - box.y) / 160)) * box.height,
    });
    const between = edge.points.slice(1, -1);
    arrow.points = [end(arrow.from, between[0], side), ...between, end(arrow.to, between.at(-1), -side)];
    arrow.labelAt = { x: edge.x, y: edge.y };
  });
  if (arrows.some((arrow) => arrow.from === arrow.to)) {
    shift(boxes, arrows, { x: 0, y: 22 });
    return { width: graph.graph().width ?? 0, height: (graph.graph().height ?? 0) + 22 };
  }
  return { width: graph.graph().width ?? 0, height: graph.graph().height ?? 0 };
}

function loopOver(arrow: Arrow): void {
  const { x, y, height } = arrow.from;
  const top = y - height / 2;
  arrow.points = [{ x: x + 18, y: top }, { x: x + 18, y: top - 15 }, { x: x - 18, y: top - 15 }, { x: x - 18, y: top }];
  arrow.labelAt = { x, y: top - 15 };
}

export function shift(boxes: Box[], arrows: Arrow[], by: Point): void {
  for (const point of [...boxes, ...arrows.flatMap((arrow) => [...arrow.points, arrow.labelAt])]) {
    point.x += by.x;
    point.y += by.y;
  }
}

/** Cuts between columns of boxes. An arrow that is cut goes round the end of its row to the start of the next. */
export function fold(boxes: Box[], arrows: Arrow[], size: Size, mostWidth: number): Size {
  if (size.width <= mostWidth) return size;
  const cuts = [0];
  for (const box of [...boxes].sort((a, b) => a.x - b.x)) {
    if (box.x + box.width / 2 + 3 * margin - (cuts.at(-1) ?? 0) > mostWidth - margin) cuts.push(box.x - box.width / 2 - 1);
  }
  const rowOf = (point: Point) => cuts.filter((cut) => cut <= point.x).length - 1;
  const points = [...boxes, ...arrows.flatMap((arrow) => [...arrow.points, arrow.labelAt])];
  let height = 10;
  const rows = cuts.map((cut, row) => {
    const own = points.filter((point) => rowOf(point) === row);
    const reach = (point: Point) => ("height" in point ? (point as Box).height / 2 : 8);
    const top = Math.min(...own.map((point) => point.y - reach(point)));
    const offset = { x: row === 0 ? margin : 2 * margin - cut, y: height - top };
    height += Math.max(...own.map((point) => point.y + reach(point))) - top + 44;
    return { offset, gutter: height - 26, lanes: 0 };
  });
  const moved = (point: Point): Point => {
    const offset = rows[rowOf(point)]?.offset ?? { x: 0, y: 0 };
    return { x: point.x + offset.x, y: point.y + offset.y };
  };
  for (const arrow of arrows) {
    const route: Point[] = [];
    arrow.points.forEach((point, at) => {
      const previous = arrow.points[at - 1] ?? point;
      const forward = rowOf(point) > rowOf(previous);
      const row = rowOf(point) !== rowOf(previous) ? rows[Math.min(rowOf(point), rowOf(previous))] : undefined;
      if (row) {
        const lane = 4 * (row.lanes++ % 4);
        const [leave, enter] = forward ? [mostWidth - 6 - lane, 6 + lane] : [6 + lane, mostWidth - 6 - lane];
        const y = row.gutter + lane;
        route.push({ x: leave, y: moved(previous).y }, { x: leave, y }, { x: enter, y }, { x: enter, y: moved(point).y });
      }
      route.push(moved(point));
    });
    arrow.points = route;
    arrow.labelAt = moved(arrow.labelAt);
  }
  for (const box of boxes) Object.assign(box, moved(box));
  return { width: mostWidth, height: height - 30 };
}

/** A line through the points, with its corners rounded. */
export function pathThrough(points: Point[]): string {
  const towards = (from: Point, to: Point) => {
    const share = Math.min(0.5, 14 / (Math.hypot(to.x - from.x, to.y - from.y) || 1));
    return `${from.x + (to.x - from.x) * share},${from.y + (to.y - from.y) * share}`;
  };
  const steps = points.map((point, at) => {
    const [before, after] = [points[at - 1], points[at + 1]];
    if (!before || !after) return `${before ? "L" : "M"}${point.x},${point.y}`;
    return `L${towards(point, before)}Q${point.x},${point.y} ${towards(point, after)}`;
  });
  return steps.join("");
}
