// Steps through one game, by applying the changes that Python worked out for each turn.

const ADDRESS_DELAY = 300; // ms: browsers refuse an address that changes too often
const byId = (id) => document.getElementById(id);
const browser = document.querySelector(".browser");
const focusViewer = () => browser.focus({ preventScroll: true });
const layer = drawBoard(byId("board"));
let wanted = null; // the game asked for last, which may still be unpacking
let shown = null; // { game, replay, boards }
let step = 0; // how many of its turns are on the board
let addressTimer;

const inWords = (reason) => reason.replaceAll("_", " ");
const isUnfinished = (game) => game.reason === "unfinished";
const isForfeit = (game) => data.forfeits.includes(game.reason);

function playerName(game, seat) {
  const name = data.names[game.players[seat]];
  const style = `player ${colours[seat]} ${game.winner === seat ? "won" : ""}`;
  return Object.assign(element("span", style, name), { title: `${colourName(seat)}: ${name}` });
}

function ending(game) {
  const reason = inWords(game.reason);
  if (isUnfinished(game)) return reason;
  if (game.winner === null) return `draw (${reason})`;
  if (isForfeit(game)) return `${colourName(1 - game.winner)} forfeits (${reason})`;
  return `${colourName(game.winner)} wins (${reason})`;
}

async function unpack(index) {
  const block = atob(data.blocks[Math.floor(index / data.gamesPerBlock)]);
  const bytes = Uint8Array.from(block, (character) => character.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return (await new Response(stream).json())[index % data.gamesPerBlock];
}

function boardsOf({ counts, changes }) {
  const contents = new Uint8Array(rows.length * columns.length);
  let next = 0;
  return counts.map((count) => {
    for (const change of changes.slice(next, next + count)) {
      contents[Math.floor(change / 3)] = change % 3;
    }
    next += count;
    return contents.slice();
  });
}

async function showGame(game, turn = Infinity) {
  wanted = game;
  byId("viewer").setAttribute("aria-busy", true);
  const replay = await unpack(game.index);
  if (wanted !== game) return;
  shown = { game, replay, boards: boardsOf(replay) };
  showKey(replay);
  byId("slider").max = replay.turns.length;
  byId("layout-end").hidden = !replay.layoutEnd;
  byId("ending").textContent = `Game ${game.number}: ${ending(game)}`;
  Object.assign(byId("detail"), { textContent: game.detail, hidden: !game.detail });
  listTurns(replay);
  byId("viewer").dispatchEvent(new Event("game"));
  goTo(turn);
  byId("viewer").setAttribute("aria-busy", false);
}

/** Explains only the marks that this game has. */
function showKey({ turns, opening, paths, captured, jumps, layoutEnd, winningLine, winningStones }) {
  const uses = {
    last: turns.length > opening,
    given: opening,
    path: paths.some((path) => path.length > 1),
    captured: captured.some((points) => points.length),
    square: captured.some((points, turn) => points.length > jumps[turn]),
    lifted: layoutEnd,
    diagonal: data.board.diagonal.length,
    line: winningLine.length,
    shape: winningStones.length,
  };
  for (const [mark, isUsed] of Object.entries(uses)) byId(`key-${mark}`).hidden = !isUsed;
}

function listTurns({ turns, opening }) {
  byId("moves").replaceChildren();
  turns.forEach((text, index) => {
    const button = element("button", index < opening ? "opening" : "", text);
    button.dataset.turn = index + 1;
    button.tabIndex = -1; // hundreds of tab stops would be a trap, and the arrow keys reach them
    button.onclick = () => goTo(index + 1);
    byId("moves").append(button);
  });
}

function turnOf({ paths, captured, jumps, layoutEnd, firstLabel }, number) {
  const [path = [], taken = [], hops] = [paths, captured, jumps].map((list) => list[number - 1]);
  // A path of one point in the battle is a turn that a forfeit cut short.
  const inLayout = data.board.showsCounts && path.length && (number <= layoutEnd || !firstLabel);
  return { path, jumped: taken.slice(0, hops), removed: taken.slice(hops), number, inLayout, endsLayout: number === layoutEnd };
}

function goTo(target) {
  if (!shown) return;
  const { replay, boards } = shown;
  const last = replay.turns.length;
  step = Math.max(0, Math.min(target, last));
  const mover = step ? colourName(replay.movers[step - 1]) : "";
  const { squares, words } = narrate(turnOf(replay, step), boards[step], mover);
  byId("narration").textContent = step === last ? `${words} ${endingInWords(shown.game, boards[step])}`.trim() : words;
  drawPosition(layer, boards[step], {
    squares,
    lifted: step && step === replay.layoutEnd ? data.board.diagonal : [],
    path: replay.paths[step - 1] ?? [],
    captured: replay.captured[step - 1] ?? [],
    victim: 1 - replay.movers[step - 1],
    winningLine: (step === last && replay.winningLine) || [],
    winningStones: (step === last && replay.winningStones) || [],
    isOpening: step <= replay.opening,
  });
  byId("slider").value = step;
  byId("first").disabled = byId("back").disabled = step === 0;
  byId("last").disabled = byId("forward").disabled = step === last;
  byId("seats").replaceChildren(seatLabel(0), seatLabel(1));
  byId("turn").replaceChildren(...turnCaption(replay));
  markTurn();
  updateLink();
  byId("viewer").dispatchEvent(new Event("turn"));
}

/** The address follows the viewer, but not at first: a reload would then skip the results. */
function updateLink() {
  const link = byId("link");
  if (!link) return; // in a notebook
  const isFirst = link.hash === "#games";
  link.hash = `game=${shown.game.number}&turn=${step}`;
  clearTimeout(addressTimer);
  if (isFirst) return;
  const { hash } = location;
  addressTimer = setTimeout(() => {
    // An address that the reader has gone to meanwhile comes first.
    if (location.hash === hash) history.replaceState(null, "", link.hash);
  }, ADDRESS_DELAY);
}

function seatLabel(seat) {
  const label = element("span", "", playerName(shown.game, seat));
  if (data.board.showsCounts) {
    const count = shown.boards[step].filter((content) => content === seat + 1).length;
    label.append(element("span", "count", `${count} stone${count === 1 ? "" : "s"}`));
  }
  return label;
}

function turnCaption({ turns, movers, opening, unfinished, layoutEnd, firstLabel }) {
  if (step === 0) return [shown.boards[0].some(Boolean) ? "Set-up position" : "Empty board"];
  const tags = [
    step <= opening && "opening",
    step === layoutEnd && "end of layout",
    step === turns.length && unfinished && "unfinished",
  ].filter(Boolean);
  const mover = colourName(movers[step - 1]);
  const isLabelled = firstLabel && step > layoutEnd;
  return [
    `Turn ${step} of ${turns.length}, ${mover}: `,
    element("strong", "", turns[step - 1]),
    isLabelled ? ` (${mover[0]}${firstLabel + step - layoutEnd - 1})` : "",
    element("span", "tag", tags.length ? ` ${tags.join(", ")}` : ""),
  ];
}

function markTurn() {
  const moves = byId("moves");
  const current = moves.children[step - 1];
  moves.querySelector("[aria-current]")?.removeAttribute("aria-current");
  current?.setAttribute("aria-current", true);
  // scrollIntoView would move the page too.
  moves.scrollTop = current ? current.offsetTop - moves.clientHeight / 2 : 0;
}

new ResizeObserver(markTurn).observe(byId("moves"));
byId("first").onclick = () => goTo(0);
byId("back").onclick = () => goTo(step - 1);
byId("forward").onclick = () => goTo(step + 1);
byId("last").onclick = () => goTo(Infinity);
byId("layout-end").onclick = () => goTo(shown.replay.layoutEnd);
byId("slider").oninput = (event) => goTo(event.target.valueAsNumber);
