// The list of games: its filters and its pages.

const PAGE_LENGTH = 10;
const games = data.games.map(([players, winner, reason, detail], index) => (
  { index, number: data.numbers?.[index] ?? index + 1, players, winner, reason, detail }
));
const pairingOf = (players) => `${Math.min(...players)}-${Math.max(...players)}`;
let matching = games;
let page = 0;

// Each filter's choices that a game answers to.
const FILTERS = {
  pairing: (game) => [pairingOf(game.players), ...game.players.map(String)],
  result: ({ players, winner, reason }) =>
    winner === null
      ? [isUnfinished({ reason }) ? reason : "draw"]
      : [colours[winner], `won-${players[winner]}`, `lost-${players[1 - winner]}`],
  reason: (game) => (isForfeit(game) ? [game.reason, "forfeit"] : [game.reason]),
};

/** Offers those of the [value, label] choices that some game answers to. */
function offer(filter, choices) {
  const used = new Set(games.flatMap(FILTERS[filter]));
  for (const [value, text] of choices) {
    if (used.has(value)) byId(filter).add(new Option(text, value));
  }
  // The arrow keys go back to the viewer, unless they are what is moving through the choices.
  let isKeyed = false;
  byId(filter).onkeydown = () => {
    isKeyed = true;
    setTimeout(() => (isKeyed = false));
  };
  byId(filter).onchange = () => {
    applyFilters();
    if (!isKeyed) focusViewer();
  };
}

function applyFilters() {
  matching = games;
  for (const [filter, answers] of Object.entries(FILTERS)) {
    const choice = byId(filter).value;
    if (choice) matching = matching.filter((game) => answers(game).includes(choice));
  }
  if (matching.length && !matching.includes(wanted)) showGame(matching[0]);
  showPageOfGame();
}

function showPageOfGame() {
  byId("no-game").hidden = true;
  showPage(Math.floor(Math.max(0, matching.indexOf(wanted)) / PAGE_LENGTH));
}

function showPage(number) {
  page = number;
  const first = page * PAGE_LENGTH;
  const listed = matching.slice(first, first + PAGE_LENGTH);
  const [from, to, total] = [first + 1, first + listed.length, matching.length].map((count) =>
    count.toLocaleString("en"),
  );
  byId("list").replaceChildren(...listed.map(listEntry));
  byId("page").textContent = listed.length ? `${from}–${to} of ${total}` : "No game matches";
  byId("previous-page").disabled = page === 0;
  byId("next-page").disabled = first + PAGE_LENGTH >= matching.length;
}

function listEntry(game) {
  const entry = element(
    "button",
    "",
    element("span", "number", game.number),
    playerName(game, 0),
    playerName(game, 1),
    element("span", "points", ["1–0", "0–1"][game.winner] ?? (isUnfinished(game) ? "*" : "½–½")),
    element("span", isForfeit(game) ? "reason forfeit" : "reason", inWords(game.reason)),
  );
  if (game.detail) entry.append(element("span", "detail", game.detail));
  entry.setAttribute("aria-current", game === wanted);
  entry.onclick = () => {
    for (const other of byId("list").children) other.setAttribute("aria-current", other === entry);
    byId("no-game").hidden = true;
    showGame(game);
    byId("viewer").scrollIntoView({ block: "nearest" });
  };
  return entry;
}

function filterBy(pairing) {
  byId("pairing").value = pairing;
  byId("result").value = byId("reason").value = "";
  applyFilters();
}

/** The number is text, as it was typed. */
function openGame(number, turn) {
  const game = games.find((it) => it.number === Number(number));
  if (!game) {
    const range = `${games[0].number} to ${games.at(-1).number}`;
    const textContent = `There is no game “${number}”: the games are numbered ${range}.`;
    Object.assign(byId("no-game"), { textContent, hidden: false });
    return;
  }
  showGame(game, turn);
  if (matching.includes(game)) showPageOfGame();
  else filterBy("");
}

function showNeighbour(offset) {
  const game = matching[matching.indexOf(wanted) + offset];
  if (game) openGame(game.number);
}

offer("pairing", [
  ...data.names.flatMap((name, a) => data.names.map((other, b) => [`${a}-${b}`, `${name} vs ${other}`])),
  ...(byId("cross-table") ? data.names.map((name, player) => [`${player}`, `${name} vs anyone`]) : []),
]);
offer("result", [
  ...colours.map((colour, seat) => [colour, `${colourName(seat)} won`]),
  ["draw", "Drawn"],
  ...data.names.flatMap((name, player) => [
    [`won-${player}`, `Won by ${name}`],
    [`lost-${player}`, `Lost by ${name}`],
  ]),
]);
offer("reason", [
  ["forfeit", "Any forfeit"],
  ...[...new Set(games.map((game) => game.reason))].sort().map((name) => [name, inWords(name)]),
]);
byId("previous-page").onclick = () => showPage(page - 1);
byId("next-page").onclick = () => showPage(page + 1);
byId("game-number").onchange = ({ target }) => target.value && openGame(target.value);
byId("game-number").onkeydown = ({ key }) => key === "Enter" && focusViewer();
const held = new Set(games.flatMap(FILTERS.pairing)); // a notebook may lack some
for (const cell of document.querySelectorAll("#cross-table a, #opponents a")) {
  const { player, opponent } = cell.dataset;
  const pairing = opponent ? pairingOf([player, opponent]) : player;
  if (held.has(pairing)) cell.onclick = () => filterBy(pairing);
  else cell.removeAttribute("href");
}
applyFilters();
