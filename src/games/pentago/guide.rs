//! Pentago for a person.

use serde_json::json;

use super::board::{Board, SIZE, coordinates};
use super::lines::{BoardReader, RawMove, SYMBOLS, symbol};
use crate::games::{Guide, Screen};

#[derive(Default)]
pub struct PentagoGuide {
    last_turn: Option<OwnTurn>,
}

/// The board at one of the person's prompts, and the line that answered it.
struct OwnTurn {
    board: Board,
    line: String,
}

impl PentagoGuide {
    /// A move that leads from the person's last move to `board`.
    fn opponents_move(&self, board: Board) -> Option<RawMove> {
        let turn = self.last_turn.as_ref()?;
        let reply: RawMove = turn.line.parse().ok()?;
        let between = turn.board.after(reply.check(turn.board).ok()?);
        between
            .moves()
            .find(|&chosen| between.after(chosen) == board)
            .map(RawMove::from)
    }
}

impl Guide for PentagoGuide {
    fn present(&mut self, lines: &str, _prompted: bool, screen: &mut Screen) -> Option<String> {
        screen.game_lines(lines);
        let mut reader = BoardReader::default();
        let board = lines.lines().find_map(|line| reader.read(line))?;
        let row = |y| (0..SIZE).map(|x| symbol(board, x, y)).collect::<String>();
        screen.view(&json!({ "rows": (0..SIZE).map(row).collect::<Vec<_>>() }));
        let own = SYMBOLS[board.mover()];
        if self.last_turn.is_none() {
            screen.explain(format_args!(
                "You are {own}. Get five in a row, in any direction.\n\
                 Each turn you place a stone, and then turn one quadrant of the board a quarter \
                 turn.\n\
                 Take your time. Type help for the rules, or resign to give up."
            ));
        }
        if let Some(reply) = self.opponents_move(board) {
            let RawMove { x, y, quadrant, .. } = reply;
            let direction = if reply.direction == 1 {
                "clockwise"
            } else {
                "counterclockwise"
            };
            screen.explain(format_args!(
                "Your opponent's move amounts to: x={x} y={y}, quadrant {quadrant} {direction}."
            ));
        }
        let (x, y) = coordinates(board.empty_cells()).next()?;
        screen.explain(draw(board));
        screen.explain(format_args!(
            "Your move as {own}: x y quadrant direction (0 counterclockwise, 1 clockwise), such \
             as {x} {y} 3 1"
        ));
        self.last_turn = Some(OwnTurn {
            board,
            line: String::new(),
        });
        None
    }

    fn interpret(&mut self, typed: &str) -> Result<String, String> {
        let line = typed.replace(',', " ");
        if let Some(turn) = &mut self.last_turn {
            turn.line.clone_from(&line);
        }
        Ok(line)
    }
}

/// The board with its coordinates and quadrant numbers.
pub fn draw(board: Board) -> String {
    const RULE: &str = "                +-------+-------+\n";
    let mut text = format!("              x   0 1 2   3 4 5\n{RULE}");
    for y in 0..SIZE {
        let [left, right] = [0, 3].map(|from| {
            (from..from + 3)
                .map(|x| format!(" {}", symbol(board, x, y)).replace('-', "."))
                .collect::<String>()
        });
        let label = |side| {
            if y % 3 == 1 {
                format!("quadrant {}", y / 3 * 2 + side)
            } else {
                String::new()
            }
        };
        text += format!("{:10}  y {y} |{left} |{right} |  {}", label(0), label(1)).trim_end();
        text += "\n";
        if y % 3 == 2 {
            text += RULE;
        }
    }
    text
}
