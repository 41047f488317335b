// A turn of Jiu in words, for a reader who does not know the rules.

const colourName = (seat) => colours[seat][0].toUpperCase() + colours[seat].slice(1);
const pointName = (point) => rows[place(point)[1]] + columns[place(point)[0]];
const namesOf = (points) => new Intl.ListFormat("en-GB").format(points.map(pointName));

/** The top left points of the 2 x 2 squares of one colour that a stone is part of. */
function squaresAt(contents, point) {
  const [[x, y], width] = [place(point), columns.length];
  return [[x - 1, y - 1], [x, y - 1], [x - 1, y], [x, y]]
    .filter(([left, top]) => left >= 0 && top >= 0 && left + 1 < width && top + 1 < rows.length)
    .map(([left, top]) => top * width + left)
    .filter((corner) => [0, 1, width, width + 1].every((offset) => contents[corner + offset] === contents[point]));
}

function layoutInWords(turn, isLast, mover) {
  const centre = namesOf(data.board.diagonal);
  if (isLast) return `The board is full, so the two centre stones, ${centre}, come off to make room. Black moves first in the battle.`;
  if (turn <= 2) return `${mover} places a stone. The first two must go on the centre points, ${centre}.`;
  return `${mover} places a stone. Nothing moves or is captured until the board is full.`;
}

/** Why the last turn ended the game, where the board alone would leave a reader guessing. */
function endingInWords({ winner, reason }, contents) {
  if (reason !== "survived") return reason === "formation" ? `${colourName(winner)}'s formation stands, and wins.` : "";
  const stones = contents.filter((content) => content === winner + 1).length;
  return `That cuts ${colourName(winner)} to ${stones} stones with no formation built. It can still close a square, so it wins.`;
}

/** The words for a turn, or one that still has removals `owed`, and the squares that earned them. */
function narrate({ path, jumped, removed, owed = 0, number, inLayout, endsLayout }, contents, mover) {
  if (!data.board.showsCounts || path.length < 2) {
    return { squares: [], words: inLayout ? layoutInWords(number, endsLayout, mover) : "" };
  }
  const [[x1, y1], [x2, y2]] = path.map(place);
  const route = `from ${pointName(path[0])} to ${pointName(path.at(-1))}`;
  const stones = contents.filter((content) => content === contents[path.at(-1)]).length;
  const sentences = [
    jumped.length ? `${mover} jumps ${route}, and captures what it jumps over: ${namesOf(jumped)}.`
    : Math.abs(x1 - x2) + Math.abs(y1 - y2) === 1 ? `${mover} steps ${route}.`
    : `${mover} flies ${route}: with only ${stones} stones left, it may move to any empty point.`,
  ];
  const removals = removed.length + owed;
  const squares = removals ? squaresAt(contents, path.at(-1)) : [];
  const earned = [
    squares.length && `closes ${squares.length > 1 ? `${squares.length} squares` : "a square"} of four of its own stones`,
    removals > squares.length && "fills a whole line",
  ].filter(Boolean);
  if (removals) {
    const prize = removals > 1 ? `${removals} enemy stones` : "one enemy stone";
    const taken = removed.length ? `, and takes ${namesOf(removed)}` : "";
    sentences.push(`That ${earned.join(" and ")}, so it may remove any ${prize}${taken}.`);
  }
  return { squares, words: sentences.join(" ") };
}
