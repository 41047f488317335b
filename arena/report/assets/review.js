// A review in the viewer: the evaluation graph, the mistakes, and the better move on the board.

const graph = byId("graph"); // null in a report that has no review
const reviewOf = (game) => data.reviews[game.index];
const across = (turn) => (100 * turn) / Math.max(1, shown.replay.turns.length);
const down = (value) => 50 - 50 * value; // values are Black's, from -1 to 1

function drawGraph({ values, mistakes, story }) {
  const curve = values.map((value, turn) => `${across(turn)},${down(value)}`).join(" ");
  const end = across(values.length - 1);
  const dots = mistakes.map(({ turn, evidence, isDecisive }) => {
    const [cx, cy] = [`${across(turn)}%`, `${down(values[turn])}%`];
    return shape("circle", { cx, cy, r: isDecisive ? 7 : 4, class: evidence });
  });
  graph.replaceChildren(
    shape(
      "svg",
      { viewBox: "0 0 100 100", preserveAspectRatio: "none" },
      shape("rect", { width: 100, height: 100, class: "ground" }),
      ...[1, -data.losing].map((top) => shape("rect", { y: down(top), width: 100, height: down(data.losing), class: "losing" })),
      shape("polygon", { points: `0,50 ${curve} ${end},50`, class: "lead" }),
      shape("path", { d: "M0 50H100", class: "even" }),
      shape("polyline", { points: curve, class: "curve" }),
    ),
    ...[1, data.losing, 0, -data.losing, -1].map((value) =>
      shape("text", { x: -9, y: `${down(value)}%`, class: "tick" }, Math.abs(value)),
    ),
    shape("text", { y: -9 }, "Black's lead (0 is even, 1 a certain win)"),
    shape("text", { y: "100%", dy: 19 }, "White's lead"),
    shape("text", { x: "100%", y: "100%", dy: 19, class: "last-turn" }, `turns 0 to ${values.length - 1}`),
    shape("line", { id: "cursor", y1: 0, y2: "100%" }),
    ...dots,
  );
  byId("story").textContent = story;
  for (const { turn, evidence } of mistakes) byId("moves").children[turn - 1].classList.add(evidence);
}

function valueInWords(value) {
  const leader = value > 0 ? "Black" : "White";
  if (value === undefined) return "";
  if (Math.abs(value) === 1) return `Proved: a win for ${leader}.`;
  const lead = value ? `${Math.abs(value).toFixed(2)} for ${leader}` : "even";
  return `Estimate: ${lead}, where 0 is even and 1 is a certain win.`;
}

const nextMistake = () => reviewOf(shown.game).mistakes.find(({ turn }) => turn > step);
const previousMistake = () => reviewOf(shown.game).mistakes.findLast(({ turn }) => turn < step);

function showReviewOfTurn() {
  const { values, mistakes } = reviewOf(shown.game);
  const mistake = mistakes.find(({ turn }) => turn === step);
  for (const end of ["x1", "x2"]) byId("cursor").setAttribute(end, `${across(step)}%`);
  byId("previous-mistake").disabled = !previousMistake();
  byId("next-mistake").disabled = !nextMistake();
  byId("key-better").hidden = !mistakes.length;
  byId("comment").className = mistake?.evidence ?? "";
  if (!mistake) return byId("comment").replaceChildren(valueInWords(values[step]));
  const verdict = mistake.isDecisive ? " This threw the game away." : "";
  byId("comment").replaceChildren(element("strong", "", mistake.charge, verdict), mistake.explanation);
  layer.append(...betterMarks(mistake));
}

if (graph) {
  byId("viewer").addEventListener("game", () => drawGraph(reviewOf(shown.game)));
  byId("viewer").addEventListener("turn", showReviewOfTurn);
  byId("previous-mistake").onclick = () => goTo(previousMistake().turn);
  byId("next-mistake").onclick = () => goTo(nextMistake().turn);
  graph.onclick = ({ clientX }) => {
    const { left, width } = graph.getBoundingClientRect();
    goTo(Math.round(((clientX - left) / width) * byId("slider").max));
  };
}
