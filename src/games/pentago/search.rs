//! Alpha-beta search for the strong house bot.

use super::board::{Board, GameOver, Move, ROWS};
use crate::games::Random;

/// How many positions the search for one move may visit. A limit on positions, unlike one on time,
/// gives the same move on every machine.
const BUDGET: u32 = 100_000;
const WON: i32 = 1_000_000;
/// The value of a line of five cells in which only one player has stones, by the number of stones.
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
    fn score(&mut self, board: Board, depth: i32, mut alpha: i32, beta: i32) -> Option<i32> {
        self.positions_left = self.positions_left.checked_sub(1)?;
        match board.game_over() {
            Some(GameOver::Five(seat)) if seat == board.mover() => return Some(WON + depth),
            Some(GameOver::Five(_)) => return Some(-WON - depth),
            Some(_) => return Some(0),
            None if depth == 0 => return Some(estimate(board)),
            None => {}
        }
        for chosen in board.moves() {
            let score = -self.score(board.after(chosen), depth - 1, -beta, -alpha)?;
            alpha = alpha.max(score);
            if alpha >= beta {
                break;
            }
        }
        Some(alpha)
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
