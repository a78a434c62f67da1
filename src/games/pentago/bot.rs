//! Pentago's house bots.

use super::board::Board;
use super::lines::{BoardReader, RawMove};
use super::search::best_move;
use crate::games::{HouseBot, Level, Random};

pub struct Bot {
    level: Level,
    random: Random,
    reader: BoardReader,
    board: Board,
}

impl Bot {
    pub fn new(level: Level, random: Random) -> Self {
        Self {
            level,
            random,
            reader: BoardReader::default(),
            board: Board::default(),
        }
    }
}

impl HouseBot for Bot {
    fn hear(&mut self, line: &str) -> bool {
        let Some(board) = self.reader.read(line) else {
            return false;
        };
        self.board = board;
        true
    }

    fn answer(&mut self) -> String {
        let chosen = match self.level {
            Level::Random => self.board.random_move(&mut self.random),
            Level::Strong => best_move(self.board, &mut self.random),
        };
        chosen.map(RawMove::from).unwrap_or_default().to_string()
    }

    fn searches(&self) -> bool {
        self.level == Level::Strong
    }
}
