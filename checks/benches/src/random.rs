//! Random choices that cost the load generator almost nothing.

use anyhow::{Context, Result};

pub struct CheapRandom(pub u64);

impl CheapRandom {
    pub fn below(&mut self, count: usize) -> usize {
        self.0 = self
            .0
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % count
    }

    /// A legal move, as a line.
    pub fn pentago_move(&mut self, board: &[u8; 36]) -> Result<[u8; 8]> {
        let cell = (0..36)
            .cycle()
            .skip(self.below(36))
            .take(36)
            .find(|&cell| board[cell] == b'-');
        let cell = cell.context("a full board")?;
        let [x, y, quadrant, direction] =
            [cell % 6, cell / 6, self.below(4), self.below(2)].map(|digit| b'0' + digit as u8);
        Ok([x, b' ', y, b' ', quadrant, b' ', direction, b'\n'])
    }
}
