//! How much output a client may leave unread.
//!
//! A referee or an engine can write faster than any network carries, and its player must not lose
//! for that. So what it writes raises the limit, until that is read. Its own limits bound that
//! for each match.

pub struct UnreadLimit {
    configured: usize,
    /// Absent in a built-in game.
    from_this_match: Option<usize>,
    /// A client may ask for its next match before it has confirmed these bytes.
    from_previous_match: usize,
}

impl UnreadLimit {
    pub fn new(configured: usize) -> Self {
        Self {
            configured,
            from_this_match: None,
            from_previous_match: 0,
        }
    }

    pub fn begin_match(&mut self, has_referee_program: bool) {
        self.from_previous_match = self.from_this_match.unwrap_or(0);
        self.from_this_match = has_referee_program.then_some(0);
    }

    pub fn allow_for(&mut self, game_bytes: usize) {
        if let Some(total) = &mut self.from_this_match {
            *total += game_bytes;
        }
    }

    /// No more of the games' output than this is still unread.
    pub fn note_backlog(&mut self, mut backlog: usize) {
        if let Some(latest) = &mut self.from_this_match {
            *latest = backlog.min(*latest);
            backlog -= *latest;
        }
        self.from_previous_match = backlog.min(self.from_previous_match);
    }

    pub fn bytes(&self) -> usize {
        let from_games = self.from_this_match.unwrap_or(0) + self.from_previous_match;
        self.configured.saturating_add(from_games)
    }
}
