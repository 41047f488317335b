// Draws a position. A point holds 0 if it is empty, else 1 + the seat of its stone.

const { rows, columns, colours } = data.board;
const MARGIN = 1.2; // the unit is the distance between two lines
const LABEL_GAP = 0.82;

/** Strings become text nodes, so names and details are never read as markup. */
function element(tag, className, ...children) {
  const node = Object.assign(document.createElement(tag), { className });
  node.append(...children);
  return node;
}

function shape(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

function place(point) {
  return [point % columns.length, Math.floor(point / columns.length)];
}

function disc(point, r, style) {
  const [cx, cy] = place(point);
  return shape("circle", { cx, cy, r, class: style });
}

function line(points, style) {
  return shape("polyline", { points: points.map(place).join(" "), class: style });
}

function cross(point) {
  return shape("path", { d: `M${place(point)}m-.17 -.17l.34 .34m0 -.34l-.34 .34`, class: "mark" });
}

function shading(id, lit, dark) {
  return shape(
    "radialGradient",
    { id, cx: 0.35, cy: 0.3, r: 0.75 },
    shape("stop", { offset: 0, "stop-color": lit }),
    shape("stop", { offset: 1, "stop-color": dark }),
  );
}

function label(text, x, y) {
  // Scaled down, because a browser's minimum font size would override a tiny one.
  return shape("text", { transform: `translate(${x} ${y}) scale(.027)`, "font-size": 16 }, text);
}

/** Draws the empty board, and returns the layer for its stones. */
function drawBoard(svg) {
  const [right, bottom] = [columns.length - 1, rows.length - 1];
  const frame = { x: -MARGIN, y: -MARGIN, width: right + 2 * MARGIN, height: bottom + 2 * MARGIN };
  const lines = [
    ...rows.map((_, y) => `M0 ${y}H${right}`),
    ...columns.map((_, x) => `M${x} 0V${bottom}`),
  ];
  const layer = shape("g", {});
  svg.setAttribute("viewBox", Object.values(frame).join(" "));
  svg.append(
    shading("black-shade", "#606060", "#080808"),
    shading("white-shade", "#ffffff", "#d4d4d4"),
    shape("rect", { ...frame, rx: 0.2, class: "wood" }),
    shape("path", { d: lines.join(""), class: "grid" }),
    line(data.board.diagonal, "centre diagonal"),
    ...data.board.stars.map((point) => disc(point, 0.1, "star")),
    ...rows.flatMap((text, y) => [-LABEL_GAP, right + LABEL_GAP].map((x) => label(text, x, y))),
    ...columns.flatMap((text, x) => [-LABEL_GAP, bottom + LABEL_GAP].map((y) => label(text, x, y))),
    layer,
  );
  return layer;
}

function drawPosition(layer, contents, marks) {
  const { path, captured, squares = [], lifted = [], victim, winningLine, winningStones, isOpening } = marks;
  const stones = [...contents].flatMap((content, point) =>
    content ? [disc(point, 0.46, `stone ${colours[content - 1]}`)] : [],
  );
  layer.replaceChildren(
    ...squares.map(place).map(([x, y]) => shape("rect", { x: x - 0.5, y: y - 0.5, width: 2, height: 2, rx: 0.3, class: "square" })),
    ...lifted.map((point) => disc(point, 0.42, "lifted")),
    line(path, "mark path"),
    ...path.slice(0, -1).map((point) => disc(point, 0.11, "stop")),
    ...stones,
    ...captured.flatMap((point) => [disc(point, 0.37, `faded ghost ${colours[victim]}`), cross(point)]),
    line(winningLine, "mark winning"),
    ...winningStones.map((point) => disc(point, 0.46, "mark winning-stone")),
    ...path.slice(-1).map((point) => disc(point, 0.14, isOpening ? "last opening" : "last")),
  );
}

function betterMarks({ path, captured }) {
  return [
    line(path, "better"),
    ...path.slice(-1).map((point) => disc(point, 0.34, "better")),
    ...captured.map((point) => disc(point, 0.1, "better")),
  ];
}
