"""Game records: reading and writing them, openings, and arrays for imitation learning.

A file is known by its content, unless it ends in `.psq`, `.sgf`, `.rif` or `.jiu`. It is read in
the encoding that it declares, unless an editor has made it UTF-8, and is written in UTF-8. Any line
ends, full-width punctuation and a Markdown fence will do, as will a spreadsheet's quotes,
semicolons or tabs in move lists and `.psq` files. Outside SGF and `.rif`, `#` starts a comment
line, but an error such as `#REF!` is refused. A Jiu game that stops in mid-turn cannot be written.

- **Piskvork's .psq** holds one Gomoku game from the empty board. A move, such as `8,8,0`, is the
  column and row, from 1 at the top left, and a time. A last line from Gomocup's judge, such as
  `2,Renju`, gives the rule, which is otherwise freestyle. There 0 is a draw, and 1 or 2 means that,
  short of a five, the side to move has lost. Piskvork's code 15 is a loss on time.
- In **SGF**, `GM` may be 1, 4 or 5. `RU` is 0 for freestyle, 1 for standard, 4 for renju, or a
  name, and an unknown name needs `rule=`. `SZ` may be `columns:rows`. `AB`, `AW`, `AE` and `PL` set
  up a position, and Gomoku Quest's `QPR` and `QSLW` are the first four moves.
- In a Gomoku **move list**, an empty game is `(no moves)`.
- In Jiu's **TC/FC notation**, the labels may be `布局`, `黑` and `白`. Turns 1 and 2, which take
  off the centre stones, may be left out.
- A **.jiu** game has an optional header, `[JIU14],[White],[Black],[先手胜],...;`, and then the
  layout, `0,g6,H7,...;`. A turn, `7,IA-I8-G8,i9,h8;`, lists the path, the stones jumped and those
  removed, and `clrall` ends a game. Rows are letters, lower case for White, and columns count from
  0, with `A` for 10. After an illegal layout, or where a side moves twice, the record goes on from
  a set-up position. Under `victory="formation"`, an empty field tells a flight from a jump:
  `7,E1-E3,,e2;`.
- A **score sheet** carries a game over numbered lines, until its result or the next `1.`. The
  numbers must fit the moves, singly or in pairs, in one column. Lines that each hold three moves or
  more, or all start alike, are separate games. Four or more unnumbered lines of one or two moves
  are ambiguous, unless they have a heading or a `jiumoku-record` tag: pairs are refused, and single
  moves are read as a game each, with a warning.
- **RenjuNet's .rif** is read as `renju` or `standard`, without checking opening procedures. Broken
  XML is read up to the break, and entities are refused.
- **PlayOK's export**, such as `1. h8 a1 2. i8 white 3. -- c1`, is read as `standard`. Its players
  and result are turned to follow the colours that Swap2 gave them.
- **C5** has moves such as `B(H,8)`. It is read as `renju`, or as `freestyle` if Black plays a
  forbidden point without losing.
"""

from jiumoku.envs.records.arrays import to_arrays
from jiumoku.envs.records.formats import read_openings, read_records, write_records
from jiumoku.envs.records.reading import RecordError
from jiumoku.envs.records.record import GameRecord

__all__ = [
    "GameRecord",
    "RecordError",
    "read_openings",
    "read_records",
    "to_arrays",
    "write_records",
]
