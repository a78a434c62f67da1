//! Boards and moves as they cross the wire.

use std::fmt;
use std::num::IntErrorKind;
use std::str::FromStr;
use std::sync::LazyLock;

use super::board::{Board, Move, SIZE, Twist, cell, coordinates};

pub const SYMBOLS: [char; 2] = ['o', 'x'];

pub fn symbol(board: Board, x: usize, y: usize) -> char {
    match board.0.map(|stones| stones & cell(x, y) != 0) {
        [true, false] => SYMBOLS[0],
        [false, true] => SYMBOLS[1],
        _ => '-',
    }
}

/// Three cells side by side, by three bits of the first seat's stones and three of the second's.
static HALF_ROWS: LazyLock<[[u8; 3]; 64]> = LazyLock::new(|| {
    std::array::from_fn(|bits| {
        let board = Board([bits as u64 & 7, bits as u64 >> 3]);
        [0, 1, 2].map(|x| symbol(board, x, 0) as u8)
    })
});

pub fn write_rows(Board([first, second]): Board, text: &mut String) {
    let half_rows = &*HALF_ROWS;
    let mut rows = [[b'\n'; SIZE + 1]; SIZE];
    for (y, row) in rows.iter_mut().enumerate() {
        for x in [0, 3] {
            let shift = cell(x, y).trailing_zeros();
            let bits = ((first >> shift) & 7) | (((second >> shift) & 7) << 3);
            row[x..x + 3].copy_from_slice(&half_rows[bits as usize]);
        }
    }
    text.push_str(str::from_utf8(rows.as_flattened()).unwrap_or_default());
}

/// Collects the rows of a board from a seat's lines, and skips the lines that hold numbers.
#[derive(Default)]
pub struct BoardReader {
    board: Board,
    rows: usize,
}

impl BoardReader {
    /// The board, once its last row is in.
    pub fn read(&mut self, line: &str) -> Option<Board> {
        if line.len() != SIZE || !line.chars().all(|c| c == '-' || SYMBOLS.contains(&c)) {
            return None;
        }
        for (x, found) in line.chars().enumerate() {
            if let Some(seat) = SYMBOLS.iter().position(|&symbol| symbol == found) {
                self.board.0[seat] |= cell(x, self.rows);
            }
        }
        self.rows += 1;
        if self.rows < SIZE {
            return None;
        }
        let board = self.board;
        *self = Self::default();
        Some(board)
    }
}

/// Four integers, which may or may not be a legal move.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct RawMove {
    pub x: i64,
    pub y: i64,
    pub quadrant: i64,
    pub direction: i64,
}

#[derive(Debug, PartialEq, thiserror::Error)]
#[error("a move is four whole numbers, x y quadrant direction, such as 1 4 0 1")]
pub struct NotAMove;

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Illegal {
    #[error("x and y must be from 0 to 5")]
    OffBoard,
    #[error("the cell in column {x}, row {y} is taken")]
    Taken { x: i64, y: i64 },
    #[error("the quadrant must be from 0 to 3")]
    Quadrant,
    #[error("the direction must be 0 (counterclockwise) or 1 (clockwise)")]
    Direction,
}

impl FromStr for RawMove {
    type Err = NotAMove;

    fn from_str(line: &str) -> Result<Self, NotAMove> {
        if let &[x, b' ', y, b' ', quadrant, b' ', direction] = line.as_bytes()
            && [x, y, quadrant, direction].iter().all(u8::is_ascii_digit)
        {
            let [x, y, quadrant, direction] =
                [x, y, quadrant, direction].map(|digit| i64::from(digit - b'0'));
            return Ok(Self {
                x,
                y,
                quadrant,
                direction,
            });
        }
        let mut fields = line.split_ascii_whitespace();
        let mut next_integer = || fields.next().and_then(parse_integer).ok_or(NotAMove);
        let reply = Self {
            x: next_integer()?,
            y: next_integer()?,
            quadrant: next_integer()?,
            direction: next_integer()?,
        };
        match fields.next() {
            None => Ok(reply),
            Some(_) => Err(NotAMove),
        }
    }
}

/// An integer that is too large to hold is still an integer, and is read as `i64::MAX`.
fn parse_integer(field: &str) -> Option<i64> {
    let error = match field.parse::<i64>() {
        Ok(number) => return Some(number),
        Err(error) => error,
    };
    let has_overflowed = matches!(
        error.kind(),
        IntErrorKind::PosOverflow | IntErrorKind::NegOverflow
    );
    // Parsing stops at an overflow, so the rest of the field has not been checked.
    let is_integer = has_overflowed && field[1..].bytes().all(|byte| byte.is_ascii_digit());
    is_integer.then_some(i64::MAX)
}

impl RawMove {
    pub fn check(self, board: Board) -> Result<Move, Illegal> {
        let Self {
            x,
            y,
            quadrant,
            direction,
        } = self;
        if !(0..6).contains(&x) || !(0..6).contains(&y) {
            return Err(Illegal::OffBoard);
        }
        let cell = cell(x as usize, y as usize);
        if board.empty_cells() & cell == 0 {
            return Err(Illegal::Taken { x, y });
        }
        if board.wins_at_once(cell) {
            return Ok(Move { cell, twist: None });
        }
        if !(0..4).contains(&quadrant) {
            return Err(Illegal::Quadrant);
        }
        if !(0..2).contains(&direction) {
            return Err(Illegal::Direction);
        }
        Ok(Move {
            cell,
            twist: Some(Twist {
                quadrant: quadrant as usize,
                clockwise: direction == 1,
            }),
        })
    }
}

impl From<Move> for RawMove {
    fn from(Move { cell, twist }: Move) -> Self {
        let (x, y) = coordinates(cell).next().unwrap_or_default();
        Self {
            x: x as i64,
            y: y as i64,
            quadrant: twist.map_or(0, |twist| twist.quadrant as i64),
            direction: twist.map_or(0, |twist| i64::from(twist.clockwise)),
        }
    }
}

impl fmt::Display for RawMove {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} {} {} {}",
            self.x, self.y, self.quadrant, self.direction
        )
    }
}
