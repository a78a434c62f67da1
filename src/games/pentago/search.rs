//! Alpha-beta search for the strong house bot.

use super::board::{Board, Ending, Move, ROWS};
use crate::games::Random;

/// Positions for one move. Counting them, and not time, keeps the bot as strong and as repeatable
/// on any machine.
const BUDGET: u32 = 100_000;
const WON: i32 = 1_000_000;
/// What a row that only one player has stones in is worth, by their number.
const ROW_VALUES: [i32; 6] = [0, 1, 5, 25, 125, 0];

pub fn best_move(board: Board, random: &mut Random) -> Option<Move> {
    let mut moves: Vec<Move> = board.moves().collect();
    random.shuffle(&mut moves);
    let mut search = Search {
        positions_left: BUDGET,
    };
    for depth in 0..36 - board.stones() as i32 {
        let Some(scores) = search.score_all(board, &moves, depth) else {
            break;
        };
        let mut ranked: Vec<_> = scores.into_iter().zip(moves).collect();
        ranked.sort_by_key(|&(score, _)| -score);
        let decided = ranked.first()?.0.abs() >= WON;
        moves = ranked.into_iter().map(|(_, chosen)| chosen).collect();
        if decided {
            break;
        }
    }
    moves.first().copied()
}

/// Every method gives `None` once the budget is spent.
struct Search {
    positions_left: u32,
}

impl Search {
    /// The first highest score is exact, and the others are upper bounds.
    fn score_all(&mut self, board: Board, moves: &[Move], depth: i32) -> Option<Vec<i32>> {
        let mut best = -2 * WON;
        let score = |&chosen| {
            let score = -self.score(board.after(chosen), depth, -2 * WON, -best)?;
            best = best.max(score);
            Some(score)
        };
        moves.iter().map(score).collect()
    }

    /// What a position is worth to the player whose turn it is.
    fn score(&mut self, board: Board, depth: i32, mut floor: i32, ceiling: i32) -> Option<i32> {
        self.positions_left = self.positions_left.checked_sub(1)?;
        match board.ending() {
            Some(Ending::Five(seat)) => {
                return Some(if seat == board.mover() {
                    WON + depth
                } else {
                    -WON - depth
                });
            }
            Some(_) => return Some(0),
            None if depth == 0 => return Some(estimate(board)),
            None => {}
        }
        for chosen in board.moves() {
            floor = floor.max(-self.score(board.after(chosen), depth - 1, -ceiling, -floor)?);
            if floor >= ceiling {
                break;
            }
        }
        Some(floor)
    }
}

fn estimate(board: Board) -> i32 {
    let own = board.0[board.mover()];
    let other = board.0[1 - board.mover()];
    let value = |stones: u64, blockers: u64| {
        if blockers == 0 {
            ROW_VALUES[stones.count_ones() as usize]
        } else {
            0
        }
    };
    ROWS.iter()
        .map(|row| value(own & row, other & row) - value(other & row, own & row))
        .sum()
}
