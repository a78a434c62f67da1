//! The [`Referee`] of a game with an engine. The seats' lines go past it, and it only turns their
//! faults and the engine's result into an outcome.

use matchline_protocol::{Name, VerbPhrase};
use serde_json::value::RawValue;

use super::result::EngineResult;
use crate::games::program::scoring::Interruption;
use crate::games::{Fault, Mistake, Outcome, Output, Referee, Rejection, Verdict, View};

#[derive(Clone)]
pub struct EngineReferee {
    players: Vec<Name>,
    at_fault: Vec<bool>,
    /// In their order, each with a sentence that tells it.
    faults: Vec<(Fault, String)>,
}

impl EngineReferee {
    /// The step that ends a match by its faults alone. Any other step is the engine's result.
    pub const NO_RESULT: &str = "";

    pub fn new(players: &[Name]) -> Self {
        Self {
            players: players.to_vec(),
            at_fault: vec![false; players.len()],
            faults: Vec::new(),
        }
    }

    fn outcome_of_faults(&mut self) -> Result<Outcome, String> {
        let (fault, text) = self.faults.first().cloned().ok_or("no seat is at fault")?;
        let interruption = Interruption {
            at_fault: &self.at_fault,
            eliminated: &vec![false; self.players.len()],
            teams: None,
            shared_lead: Verdict::Draw,
        };
        Ok(interruption.outcome(fault.word(), text))
    }
}

impl Referee for EngineReferee {
    fn advance(&mut self, output: &mut Output) {
        output.await_step(None);
    }

    fn step(&mut self, line: &str, output: &mut Output) -> Result<Vec<Rejection>, String> {
        let outcome = match line {
            Self::NO_RESULT => self.outcome_of_faults()?,
            line => EngineResult::parse(line, self.players.len())?
                .outcome(&self.at_fault, &self.players),
        };
        for (_, text) in self.faults.iter().filter(|(_, text)| *text != outcome.text) {
            output.narrate(|| text.clone());
        }
        for (name, placing) in self.players.iter().zip(&outcome.placings) {
            if let Some(score) = &placing.score {
                output.narrate(|| format!("{name} scored {score}"));
            } else if self.players.len() > 2 {
                output.narrate(|| format!("{name} took place {}", placing.rank + 1));
            }
        }
        output.narrate(|| outcome.text.clone());
        output.finish(outcome);
        Ok(Vec::new())
    }

    fn reply(&mut self, _seat: usize, _line: &str) -> Result<(), Mistake> {
        Ok(())
    }

    fn forfeit(
        &mut self,
        seat: usize,
        fault: Fault,
        detail: &VerbPhrase,
        _line: &str,
        _output: &mut Output,
    ) {
        self.at_fault[seat] = true;
        let text = format!("{} {detail}", self.players[seat]);
        self.faults.push((fault, text));
    }

    fn has_turns(&self) -> bool {
        false
    }

    fn epilogue(&self) -> String {
        String::new()
    }

    fn duplicate(&self) -> Box<dyn Referee> {
        Box::new(self.clone())
    }

    fn frame_count(&self, _view: &View<'_>) -> usize {
        0
    }

    fn frame(&self, _view: &View<'_>) -> serde_json::Result<Box<RawValue>> {
        Ok(RawValue::NULL.to_owned())
    }
}
