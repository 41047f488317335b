// The notebook's board. It draws what Python describes and sends back clicks, so it knows no rules.

const [FIRST_POLL, SLOWEST_POLL, PATIENCE] = [30, 300, 3000]; // ms
const STEPS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const KEYS = { u: "Undo", h: "Hint" };
const PANEL = `
  <div id="players"></div>
  <div aria-live="polite">
    <div id="prompt"><strong id="heading"></strong><p id="advice"></p></div>
    <p id="message"></p>
  </div>
  <div id="buttons"></div>
  <label>Show <select id="overlay">
    <option value="">only the board</option>
    <option value="policy">the network's policy</option>
    <option value="heat">the search's heat</option>
  </select></label>
  <p id="caption"></p>
  <pre id="trace" tabindex="0"></pre>
  <div id="story" aria-live="polite"></div>
  <ol id="turns" tabindex="0" aria-label="The latest turns"></ol>
  <p id="spoken" aria-live="polite"></p>`;

/** One poll is out at a time, however many views there are, so a busy kernel is not flooded. */
function initialize({ model }) {
  let [timer, delay] = [0, FIRST_POLL];
  const poll = () => {
    clearTimeout(timer);
    const { isBusy } = model.get("_shown");
    delay = isBusy ? Math.min(1.25 * delay, SLOWEST_POLL) : FIRST_POLL;
    if (isBusy) timer = setTimeout(() => model.send("poll"), delay);
  };
  model.on("msg:custom", poll);
  model.on("change:_shown", poll);
  poll();
  return () => clearTimeout(timer);
}

function heatDisc([point, strength, text]) {
  const group = shape("g", { class: strength > 0.45 ? "heat hot" : "heat" });
  group.style.setProperty("--strength", `${100 * strength}%`);
  group.append(disc(point, 0.22 + 0.14 * strength, ""), label(text, ...place(point)));
  return group;
}

function drawShown(layer, shown, squares) {
  const { contents, marks, forbidden, dots, targets, held, hint, overlay, told } = shown;
  const lifted = told.at(-1)?.endsLayout ? data.board.diagonal : [];
  const [path, ...rings] = betterMarks(hint);
  drawPosition(layer, contents, { ...marks, squares, lifted });
  layer.append(
    ...forbidden.map(cross),
    ...dots.map((point) => disc(point, 0.13, "dot")),
    ...targets.map((point) => disc(point, 0.46, "mark target")),
    ...(held === null ? [] : [disc(held, 0.48, "held")]),
    path,
    ...overlay.discs.map(heatDisc),
    ...rings, // which a strong disc would hide
  );
}

function render({ model, el }) {
  // A shadow root keeps our styles and ids in, and the notebook's out.
  const root = el.appendChild(element("div", "jiumoku-board")).attachShadow({ mode: "open" });
  const keys = "The arrow keys choose a point, and Enter plays it.";
  const svg = shape("svg", { class: "board", tabindex: 0, role: "application", "aria-label": `The board. ${keys}` });
  const panel = Object.assign(element("div", "panel"), { innerHTML: PANEL });
  root.append(element("style", "", data.style), element("div", "game", svg, panel));
  const byId = (id) => root.getElementById(id);
  const shown = () => model.get("_shown");
  const layer = drawBoard(svg);
  let cursor = Math.floor(rows.length / 2) * columns.length + Math.floor(columns.length / 2);
  let [repliesAtPress, waiting] = [0, 0];

  function send(message) {
    const text = "Waiting for the kernel, which may be running a cell. If it has restarted, run this one again.";
    waiting ||= setTimeout(() => (byId("message").textContent = text), PATIENCE);
    model.send(message);
  }

  function answered() {
    clearTimeout(waiting);
    waiting = 0;
    write("message", shown().message);
  }

  /** Leaves a text that is the same, which a screen reader would otherwise repeat. */
  function write(id, text) {
    if (byId(id).textContent !== text) byId(id).textContent = text;
  }

  const points = data.points.map((name, point) => {
    const [x, y] = place(point);
    const cell = shape("rect", { x: x - 0.5, y: y - 0.5, width: 1, height: 1, rx: 0.15 });
    const preview = disc(point, 0.46, colours[shown().seat]);
    const node = shape("g", { class: "point", "data-point": name }, preview, cell);
    // Python refuses a click that began before the opponent's latest turn was on show.
    node.onpointerdown = () => (repliesAtPress = shown().replies);
    node.onclick = ({ detail: presses }) => {
      moveCursor(point);
      send({ point, replies: presses ? repliesAtPress : shown().replies }); // a screen reader's has none
    };
    return node;
  });
  svg.append(...points);
  points[cursor].classList.add("cursor");

  function moveCursor(point) {
    points[cursor].classList.remove("cursor");
    points[(cursor = point)].classList.add("cursor");
    const content = shown().contents[point];
    write("spoken", `${data.points[point]}, ${content ? colours[content - 1] : "empty"}`);
  }

  // Made once, and never `disabled`, so that each keeps the focus and can say why it does nothing.
  const buttons = ["Undo", "Hint", "Save", "New game", "Stop", "Retry"].map((name) => {
    const key = Object.keys(KEYS).find((key) => KEYS[key] === name);
    const button = element("button", ["Stop", "Retry"].includes(name) ? "prompted" : "", name);
    return Object.assign(button, { title: key ? `${name} (${key.toUpperCase()})` : "", onclick: () => send({ button: name }) });
  });
  byId("buttons").append(...buttons);
  byId("overlay").onchange = ({ target }) => send({ overlay: target.value });

  root.addEventListener("keydown", (event) => {
    const { key, target, repeat } = event;
    if (event.ctrlKey || event.metaKey || event.altKey || event.shiftKey || key === "Escape") return;
    event.stopPropagation(); // the notebook would take a letter as a command, and cut the cell
    if (target === svg && key in STEPS) {
      const [[x, y], [right, down]] = [place(cursor), STEPS[key]];
      if (columns[x + right] && rows[y + down]) moveCursor(cursor + right + down * columns.length);
    } else if (target === svg && (key === "Enter" || key === " ")) {
      if (!repeat) send({ point: cursor, replies: shown().replies });
    } else if (key in KEYS) {
      send({ button: KEYS[key] });
    } else return;
    event.preventDefault();
  });

  function draw() {
    const now = shown();
    const told = now.told.map((turn) => narrate(turn, turn.contents, colourName(turn.seat)));
    const story = [...told.map(({ words }) => words), now.outcome && endingInWords(now.outcome, now.contents)];
    drawShown(layer, now, told.at(-1)?.squares);
    points.forEach((node, point) => node.classList.toggle("open", now.previews.includes(point)));
    svg.setAttribute("aria-busy", now.isThinking);
    byId("prompt").className = now.isThinking ? "thinking" : now.tone;
    for (const id of ["heading", "advice", "message", "trace"]) write(id, now[id]);
    write("story", story.filter(Boolean).join("\n"));
    write("caption", now.overlay.caption);
    byId("overlay").value = now.overlay.kind;
    byId("players").replaceChildren(
      ...now.players.map(([seat, name, toPlay]) => element("span", `player ${colours[seat]} ${toPlay ? "to-play" : ""}`, name)),
      element("small", "", now.detail),
    );
    byId("turns").replaceChildren(...now.turns.map(([seat, text]) => element("li", `player ${colours[seat]}`, text)).reverse());
    for (const button of buttons) {
      button.hidden = !(button.textContent in now.buttons);
      button.setAttribute("aria-disabled", !now.buttons[button.textContent]);
    }
  }

  draw();
  model.on("change:_shown", draw);
  model.on("msg:custom", answered);
  return () => {
    model.off("change:_shown", draw);
    model.off("msg:custom", answered);
  };
}

export default { initialize, render };
