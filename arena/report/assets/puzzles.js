// Draws each board of an examination, with the turn that was played and the right ones.

function square(point) {
  const [x, y] = place(point);
  return shape("rect", { x: x - 0.3, y: y - 0.3, width: 0.6, height: 0.6, class: "mark" });
}

function drawTurn({ path, removed }, style, end) {
  return shape("g", { class: style }, line(path, "mark"), end(path.at(-1)), ...removed.map(cross));
}

for (const svg of document.querySelectorAll("[data-drawing]")) {
  const { contents, forbidden, winningLine, played, answers } = JSON.parse(svg.dataset.drawing);
  const layer = drawBoard(svg);
  drawPosition(layer, contents, { path: [], captured: [], winningLine, winningStones: [] });
  layer.append(
    shape("g", { class: "forbidden" }, ...forbidden.map(cross)),
    ...answers.map((turn) => drawTurn(turn, "answer", (point) => disc(point, 0.42, "mark"))),
    ...played.map((turn) => drawTurn(turn, "played", square)),
  );
}
