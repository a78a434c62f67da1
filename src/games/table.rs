//! A referee with the book-keeping that all games share: who owes a line, who is out, and why.

use matchline_protocol::{Name, quote};

use super::referee::{SeatOutput, Story};
use super::{Fault, Film, Mistake, Outcome, Output, Referee, Rules};

/// A match in progress. Live matches and replays go through the same calls.
pub struct Table {
    referee: Box<dyn Referee>,
    output: Output,
    seats: Vec<SeatState>,
    has_mail: bool,
    film: Option<Box<Film>>,
}

#[derive(Clone, Default)]
struct SeatState {
    stage: Stage,
    fault: Option<(Fault, String)>,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Stage {
    #[default]
    Idle,
    Asked,
    /// Its reply is in, and others' are not.
    Answered,
    Out,
}

/// What the referee has for one seat.
pub struct Mail<'a> {
    pub lines: &'a str,
    pub prompted: bool,
    pub eliminated: Option<&'static str>,
}

impl Table {
    pub fn new(rules: &Rules, players: &[Name], seed: u64) -> Self {
        Self::open(rules, players, seed, None, None)
    }

    /// A table that also tells the story of its match.
    pub fn narrated(rules: &Rules, players: &[Name], seed: u64, with_secrets: bool) -> Self {
        Self::filmed(rules, players, seed, with_secrets, Film::of(0..0))
    }

    /// A table that tells the story, and makes frames too.
    pub fn filmed(rules: &Rules, players: &[Name], seed: u64, with_secrets: bool, mut film: Film) -> Self {
        film.replies.resize(players.len(), String::new());
        Self::open(
            rules,
            players,
            seed,
            Some(Story { text: String::new(), with_secrets, told: Vec::new() }),
            Some(film.into()),
        )
    }

    fn open(rules: &Rules, players: &[Name], seed: u64, story: Option<Story>, film: Option<Box<Film>>) -> Self {
        let seats = players.iter().map(|_| SeatOutput { bank_ms: rules.clock.time_ms, ..Default::default() }).collect();
        let mut table = Self {
            referee: rules.setup.referee(players, seed),
            output: Output { seats, outcome: None, story },
            seats: vec![SeatState::default(); players.len()],
            has_mail: false,
            film,
        };
        table.settle();
        table
    }

    pub fn seats(&self) -> usize {
        self.seats.len()
    }

    pub fn is_asked(&self, seat: usize) -> bool {
        self.seats[seat].stage == Stage::Asked
    }

    pub fn has_answered(&self, seat: usize) -> bool {
        self.seats[seat].stage == Stage::Answered
    }

    pub fn is_out(&self, seat: usize) -> bool {
        self.seats[seat].stage == Stage::Out
    }

    pub fn has_mail(&self) -> bool {
        self.has_mail
    }

    pub fn outcome(&self) -> Option<&Outcome> {
        self.output.outcome.as_ref()
    }

    pub fn epilogue(&self) -> String {
        self.referee.epilogue()
    }

    pub fn film(&self) -> Option<&Film> {
        self.film.as_deref()
    }

    pub fn scene(&self) -> serde_json::Value {
        self.referee.scene(self.output.story.as_ref().is_some_and(|story| story.with_secrets))
    }

    /// The story so far.
    pub fn story(&self) -> &str {
        self.output.story.as_ref().map_or("", |story| &story.text)
    }

    /// Hands over what the referee has said since the last call.
    pub fn deliver(&mut self, mut receive: impl FnMut(usize, Mail<'_>)) {
        if !std::mem::take(&mut self.has_mail) {
            return;
        }
        let goes_on = self.output.outcome.is_none();
        for (index, seat) in self.output.seats.iter_mut().enumerate() {
            let prompted = std::mem::take(&mut seat.prompted) && self.seats[index].stage == Stage::Asked;
            let eliminated = seat.eliminated.take().filter(|_| goes_on);
            if prompted || eliminated.is_some() || !seat.lines.is_empty() {
                receive(index, Mail { lines: &seat.lines, prompted, eliminated });
                seat.lines.clear();
            }
        }
    }

    /// Says what would be wrong with an asked seat's reply, and leaves the seat asked.
    pub fn vet(&mut self, seat: usize, line: &str) -> Result<(), Mistake> {
        self.referee.reply(seat, line)
    }

    /// Takes an asked seat's reply, with whatever follows from it.
    pub fn reply(&mut self, seat: usize, line: &str, charged_ms: u64) -> Result<(), Mistake> {
        self.charge(seat, charged_ms);
        self.film.iter_mut().for_each(|film| line.clone_into(&mut film.replies[seat]));
        let judged = self.referee.reply(seat, line);
        match &judged {
            Err(Mistake::Foul { fault, why }) => {
                self.remove(seat, *fault, &format!("sent {}: {why}", quote(line)), line)
            }
            _ => self.seats[seat].stage = Stage::Answered,
        }
        self.settle();
        judged
    }

    /// Takes out a seat that is still in. `detail` is a sentence without its subject.
    pub fn forfeit(&mut self, seat: usize, fault: Fault, detail: &str, charged_ms: u64) {
        self.charge(seat, charged_ms);
        self.remove(seat, fault, detail, "");
        self.settle();
    }

    fn charge(&mut self, seat: usize, ms: u64) {
        let bank = &mut self.output.seats[seat].bank_ms;
        *bank = bank.saturating_sub(ms);
    }

    fn remove(&mut self, seat: usize, fault: Fault, detail: &str, line: &str) {
        self.seats[seat] = SeatState { stage: Stage::Out, fault: Some((fault, detail.into())) };
        self.referee.forfeit(seat, fault, detail, line, &mut self.output);
        self.has_mail = true;
        if self.output.is_over() {
            self.shoot();
        }
    }

    fn shoot(&mut self) {
        self.film.iter_mut().for_each(|film| film.shoot(&*self.referee, &mut self.output));
    }

    /// Plays rounds until someone owes a line or the match is over.
    fn settle(&mut self) {
        while self.output.outcome.is_none() && !self.seats.iter().any(|seat| seat.stage == Stage::Asked) {
            self.output.seats.iter_mut().for_each(|seat| seat.prompted = false);
            self.referee.advance(&mut self.output);
            self.shoot();
            self.has_mail = true;
            for (state, output) in self.seats.iter_mut().zip(&self.output.seats) {
                state.stage = match state.stage {
                    Stage::Out => Stage::Out,
                    _ if output.eliminated.is_some() => Stage::Out,
                    _ if output.prompted => Stage::Asked,
                    _ => Stage::Idle,
                };
            }
        }
        if let Some(outcome) = &mut self.output.outcome {
            for (placing, seat) in outcome.placings.iter_mut().zip(&mut self.seats) {
                (placing.fault, placing.detail) = seat.fault.clone().unzip();
                seat.stage = Stage::Out;
            }
        }
    }
}
