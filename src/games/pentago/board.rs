//! The rules, on bitboards. A quadrant is nine adjacent bits, so turning it is one table look-up.

use serde::Serialize;

use crate::games::Random;

pub const SIZE: usize = 6;
const CELLS: u64 = (1 << 36) - 1;

/// The nine cells of the first quadrant.
const QUADRANT: u64 = (1 << 9) - 1;

/// Every line of five cells: in a row, a column or a diagonal.
pub static ROWS: [u64; 32] = rows();
/// A quadrant's nine bits after a quarter turn, counterclockwise and clockwise.
static TURNED: [[u16; 512]; 2] = turned();

/// For each quadrant and its nine bits, a bit for each of [`ROWS`] whose cells there are all among
/// them.
static ROWS_ALLOWED: [[u32; 512]; 4] = rows_allowed();

/// Each seat's stones.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Board(pub [u64; 2]);

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Move {
    /// One bit, from [`cell`].
    pub cell: u64,
    /// `None` when the stone wins as it is placed.
    pub twist: Option<Twist>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Twist {
    pub clockwise: bool,
    pub quadrant: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum GameOver {
    /// Only this seat has five in a row.
    Five(usize),
    BothFive,
    Full,
}

/// The bit of the cell in column `x` and row `y`.
pub const fn cell(x: usize, y: usize) -> u64 {
    let quadrant = y / 3 * 2 + x / 3;
    let within_quadrant = y % 3 * 3 + x % 3;
    1 << (quadrant * 9 + within_quadrant)
}

/// The `(x, y)` of each cell in a set, top row first.
pub fn coordinates(cells: u64) -> impl Iterator<Item = (usize, usize)> {
    (0..SIZE * SIZE)
        .map(|index| (index % SIZE, index / SIZE))
        .filter(move |&(x, y)| cells & cell(x, y) != 0)
}

pub fn has_five(stones: u64) -> bool {
    let allowed_by =
        |quadrant: usize| ROWS_ALLOWED[quadrant][((stones >> (quadrant * 9)) & QUADRANT) as usize];
    allowed_by(0) & allowed_by(1) & allowed_by(2) & allowed_by(3) != 0
}

impl Board {
    pub fn stones(self) -> usize {
        (self.0[0] | self.0[1]).count_ones() as usize
    }

    pub fn mover(self) -> usize {
        self.stones() % 2
    }

    pub fn empty_cells(self) -> u64 {
        CELLS & !(self.0[0] | self.0[1])
    }

    pub fn wins_at_once(self, cell: u64) -> bool {
        has_five(self.0[self.mover()] | cell)
    }

    pub fn after(mut self, chosen: Move) -> Self {
        self.0[self.mover()] |= chosen.cell;
        if let Some(twist) = chosen.twist {
            let shift = twist.quadrant * 9;
            let table = &TURNED[usize::from(twist.clockwise)];
            for stones in &mut self.0 {
                let inside = (*stones >> shift) & QUADRANT;
                let outside = *stones & !(QUADRANT << shift);
                *stones = outside | (u64::from(table[inside as usize]) << shift);
            }
        }
        self
    }

    pub fn game_over(self) -> Option<GameOver> {
        match self.0.map(has_five) {
            [true, true] => Some(GameOver::BothFive),
            [true, false] => Some(GameOver::Five(0)),
            [false, true] => Some(GameOver::Five(1)),
            [false, false] => (self.empty_cells() == 0).then_some(GameOver::Full),
        }
    }

    pub fn moves(self) -> impl Iterator<Item = Move> {
        let cells = (0..36)
            .map(|bit| 1 << bit)
            .filter(move |cell| self.empty_cells() & cell != 0);
        cells.flat_map(move |cell| {
            let wins = self.wins_at_once(cell);
            // A stone that wins at once is one move. Any other has eight twists.
            let move_count = if wins { 1 } else { 8 };
            (0..move_count).map(move |n| Move {
                cell,
                twist: (!wins).then_some(Twist {
                    quadrant: n / 2,
                    clockwise: n % 2 == 1,
                }),
            })
        })
    }

    pub fn random_move(self, random: &mut Random) -> Option<Move> {
        let (x, y) = coordinates(self.empty_cells()).nth(random.below(36 - self.stones()))?;
        let twist = Twist {
            quadrant: random.below(4),
            clockwise: random.below(2) == 1,
        };
        Some(Move {
            cell: cell(x, y),
            twist: (!self.wins_at_once(cell(x, y))).then_some(twist),
        })
    }
}

/// Tries each cell as the start of a line in each of the four directions.
const fn rows() -> [u64; 32] {
    let steps = [(1, 0), (0, 1), (1, 1), (1, -1)];
    let mut rows = [0; 32];
    let mut found = 0;
    let mut candidate = 0;
    while candidate < 36 * 4 {
        let x = candidate % 6;
        let y = candidate / 6 % 6;
        let (right, down) = steps[candidate as usize / 36];
        if x + 4 * right < 6 && y + 4 * down < 6 && y + 4 * down >= 0 {
            let mut step: i32 = 0;
            while step < 5 {
                rows[found] |= cell((x + step * right) as usize, (y + step * down) as usize);
                step += 1;
            }
            found += 1;
        }
        candidate += 1;
    }
    rows
}

const fn rows_allowed() -> [[u32; 512]; 4] {
    let rows = rows();
    let mut tables = [[0; 512]; 4];
    let mut index = 0;
    while index < 4 * 512 * 32 {
        let (quadrant, pattern, row) = (index / 32 / 512, index / 32 % 512, index % 32);
        if (rows[row] >> (quadrant * 9)) & QUADRANT & !(pattern as u64) == 0 {
            tables[quadrant][pattern] |= 1 << row;
        }
        index += 1;
    }
    tables
}

const fn turned() -> [[u16; 512]; 2] {
    let mut tables = [[0; 512]; 2];
    let mut index = 0;
    while index < 512 * 9 {
        let pattern = index / 9;
        let bit = index % 9;
        if pattern >> bit & 1 == 1 {
            let x = bit % 3;
            let y = bit / 3;
            tables[0][pattern] |= cell(y, 2 - x) as u16;
            tables[1][pattern] |= cell(2 - y, x) as u16;
        }
        index += 1;
    }
    tables
}
