//! The [`Referee`] of a game that a program referees. It writes the requests to the program, and
//! carries out the program's steps.

use std::fmt::Write;
use std::sync::Arc;

use matchline_protocol::{Name, VerbPhrase, printable, quote};
use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};

use super::scoring::{self, Interruption, has_team_mates, printable_prefix};
use super::step::{End, Frame, Step};
use crate::games::{
    Audience, Fault, FaultRule, LATE_REPLY, Mistake, Outcome, Output, Referee, Rejection,
    StoryEntry, Verdict, View,
};

/// Under version 1, a referee named its teams only at the end. So a fault that ended a match gave a
/// win to every seat that was still in, team-mate or not. Up to version 2, seats at fault all tied.
pub const RULES_VERSION: u32 = 3;
const MOST_STEPS: usize = 200_000;
const LONGEST_EXPLANATION: usize = 500;

#[derive(Clone)]
pub struct ProgramReferee {
    players: Vec<Name>,
    fault_rule: FaultRule,
    rules_version: u32,
    line_bytes: usize,
    /// How many steps have been carried out. A `reject` is not counted, because a player could
    /// otherwise push the match over [`MOST_STEPS`].
    steps: usize,
    /// Each seat's entry in the next request. After a `reject`, the round's other entries are sent
    /// again.
    responses: Vec<Option<SeatResponse>>,
    /// The seats whose replies were rejected, and that have neither replied again nor forfeited.
    rejected: Vec<usize>,
    at_fault: Vec<bool>,
    /// For each seat, whether a step has listed it under `out`.
    eliminated: Vec<bool>,
    first_fault: Option<FirstFault>,
    /// Each seat's team, as the latest step with `teams` gave it.
    teams: Option<Vec<i64>>,
    /// The frames of the latest step. A step that has a log but no frames gets one empty frame.
    frames: Vec<Frame>,
    /// Secrets wait for the next frame, so that a match has the same frames for every audience.
    untold_secrets: Vec<String>,
    /// Shared between duplicates, since it may be large.
    last_picture: Arc<str>,
}

#[derive(Clone)]
enum SeatResponse {
    /// A JSON array of lines.
    Reply(String),
    Late,
    Fault(Fault),
}

/// The earliest fault of a match, which gives the outcome if faults end the match.
#[derive(Clone)]
struct FirstFault {
    fault: Fault,
    outcome_text: String,
}

#[derive(Serialize)]
struct ShownFrame<'a> {
    #[serde(flatten)]
    picture: &'a Frame,
    told: &'a [StoryEntry],
}

impl ProgramReferee {
    pub fn new(
        players: &[Name],
        fault_rule: FaultRule,
        rules_version: u32,
        line_bytes: usize,
    ) -> Self {
        Self {
            players: players.to_vec(),
            fault_rule,
            rules_version,
            line_bytes,
            steps: 0,
            responses: vec![None; players.len()],
            rejected: Vec::new(),
            at_fault: vec![false; players.len()],
            eliminated: vec![false; players.len()],
            first_fault: None,
            teams: None,
            frames: Vec::new(),
            untold_secrets: Vec::new(),
            last_picture: Arc::default(),
        }
    }

    /// The JSON is written directly, because each reply is already JSON text.
    fn request(&self, output: &Output) -> String {
        let mut request = String::from(r#"{"replies":{"#);
        let mut separator = "";
        for (seat, response) in self.responses.iter().enumerate() {
            let Some(response) = response else { continue };
            let _ = write!(request, r#"{separator}"{seat}":"#);
            let _ = match response {
                SeatResponse::Reply(lines) => {
                    let bank = output.bank_ms(seat);
                    write!(request, r#"{{"lines":{lines},"bank":{bank}}}"#)
                }
                SeatResponse::Late => write!(request, r#"{{"late":true}}"#),
                SeatResponse::Fault(fault) => write!(request, r#"{{"fault":"{}"}}"#, fault.word()),
            };
            separator = ",";
        }
        request + "}}\n"
    }

    fn reject(
        &mut self,
        reasons: impl IntoIterator<Item = (usize, String)>,
    ) -> Result<Vec<Rejection>, String> {
        let mut rejections = Vec::new();
        for (seat, why) in reasons {
            let Some(SeatResponse::Reply(lines)) = &self.responses[seat] else {
                return Err(format!(
                    "reject names seat {seat}, which has no reply in this round"
                ));
            };
            let lines: Vec<String> = serde_json::from_str(lines).unwrap_or_default();
            let why = printable_prefix(&why, LONGEST_EXPLANATION);
            let last_line = lines.last().map_or("", String::as_str);
            let detail = format!("sent {}: {why}", quote(last_line));
            rejections.push(Rejection {
                seat,
                why,
                detail: detail.into(),
            });
        }
        self.rejected = rejections.iter().map(|rejection| rejection.seat).collect();
        Ok(rejections)
    }

    /// Gives the end the teams of the earlier steps, unless it has its own.
    fn settle_teams(&self, end: &mut End) -> Result<(), String> {
        let is_too_late = self.teams.is_none()
            && self.fault_rule == FaultRule::End
            && self.rules_version > 1
            && end.teams.as_deref().is_some_and(has_team_mates);
        if is_too_late {
            let why = "its teams are named only at the end, and a fault can end a match before \
                       that; put `teams` in the first step too";
            return Err(why.into());
        }
        end.teams = end.teams.take().or_else(|| self.teams.clone());
        end.check_team_scores()
    }

    fn carry_out(&mut self, step: Step, output: &mut Output) {
        // The opening request reports no faults, so faults from before the first step are kept for
        // the next request.
        if self.steps > 1 {
            self.responses.fill(None);
        }
        for (seat, lines) in step.send {
            for line in lines {
                output.tell(seat, &line);
            }
        }
        for (seat, lines) in step.hint {
            for line in lines {
                output.hint(seat, &line);
            }
        }
        for (seat, choices) in step.choices {
            output.offer(seat, choices);
        }
        for (seat, reason) in step.out {
            if !self.at_fault[seat] {
                self.eliminated[seat] = true;
                output.eliminate(seat, printable_prefix(&reason, LONGEST_EXPLANATION));
            }
        }
        for (seat, ask) in step.ask.into_iter().flatten() {
            output.ask_for(seat, ask.shape(self.line_bytes));
        }
        self.untold_secrets.extend(step.secret);
        self.frames = step.frames;
        if !self.frames.is_empty() || !step.log.is_empty() {
            self.tell_story(&step.log, output);
        }
        if let Some(end) = step.end {
            let outcome =
                scoring::by_scores(end, &self.at_fault, &self.players, self.rules_version);
            self.finish(outcome, output);
        } else if !self.at_fault.contains(&false) {
            self.finish_by_fault(output);
        }
    }

    fn tell_story(&mut self, log: &[String], output: &mut Output) {
        for secret in self.untold_secrets.drain(..) {
            output.narrate_secret(|| printable_lines(&secret));
        }
        for line in log {
            output.narrate(|| printable_lines(line));
        }
        for frame in &self.frames {
            if let Some(text) = &frame.shown_to(output.audience()).text {
                output.narrate_picture(|| printable_lines(text));
            }
        }
        if let Some(frame) = self.frames.last()
            && let Some(text) = &frame.shown_to(Audience::Everyone).text
        {
            self.last_picture = text.as_str().into();
        }
        if self.frames.is_empty() {
            self.frames.push(Frame::default());
        }
    }

    fn finish_by_fault(&mut self, output: &mut Output) {
        if let Some(first) = self.first_fault.take() {
            // While the teams are not known, any of the leaders may be a team-mate of the culprit.
            let may_all_win = self.teams.is_some() || self.rules_version == 1;
            let interruption = Interruption {
                at_fault: &self.at_fault,
                eliminated: &self.eliminated,
                teams: self.teams.as_deref(),
                shared_lead: if may_all_win {
                    Verdict::Win
                } else {
                    Verdict::Draw
                },
            };
            let outcome = interruption.outcome(first.fault.word(), first.outcome_text);
            self.finish(outcome, output);
        }
    }

    fn finish(&mut self, outcome: Outcome, output: &mut Output) {
        if self.frames.is_empty() {
            self.tell_story(&[], output);
        }
        output.narrate(|| outcome.text.clone());
        output.finish(outcome);
    }
}

fn printable_lines(text: &str) -> String {
    text.lines().map(printable).collect::<Vec<_>>().join("\n")
}

impl Referee for ProgramReferee {
    fn advance(&mut self, output: &mut Output) {
        self.frames.clear();
        if self.fault_rule == FaultRule::End && self.first_fault.is_some() {
            self.finish_by_fault(output);
        } else if self.steps == 0 {
            // The caller that starts the program sends the opening request itself.
            output.await_step(None);
        } else {
            output.await_step(Some(self.request(output)));
        }
    }

    fn step(&mut self, line: &str, output: &mut Output) -> Result<Vec<Rejection>, String> {
        let mut step = Step::parse(line, self.players.len(), self.line_bytes)?;
        if let Some(reasons) = step.reject.take() {
            return self.reject(reasons);
        }
        self.steps += 1;
        if self.steps > MOST_STEPS {
            return Err(format!(
                "a match may have {MOST_STEPS} steps; end it sooner"
            ));
        }
        self.teams = step.teams.take().or(self.teams.take());
        if let Some(end) = &mut step.end {
            self.settle_teams(end)?;
        }
        self.carry_out(step, output);
        Ok(Vec::new())
    }

    fn reply(&mut self, seat: usize, lines: &str) -> Result<(), Mistake> {
        self.responses[seat] = Some(match lines {
            LATE_REPLY => SeatResponse::Late,
            lines => SeatResponse::Reply(lines.into()),
        });
        self.rejected.retain(|&rejected| rejected != seat);
        Ok(())
    }

    fn forfeit(
        &mut self,
        seat: usize,
        fault: Fault,
        detail: &VerbPhrase,
        _line: &str,
        output: &mut Output,
    ) {
        let text = format!("{} {detail}", self.players[seat]);
        self.frames.clear();
        self.responses[seat] = Some(SeatResponse::Fault(fault));
        self.at_fault[seat] = true;
        self.rejected.retain(|&rejected| rejected != seat);
        self.first_fault.get_or_insert(FirstFault {
            fault,
            outcome_text: text.clone(),
        });
        let seats_left = self.at_fault.iter().filter(|&&at_fault| !at_fault).count();
        match self.fault_rule {
            // Only one seat is left before the first step, so the program is not needed.
            FaultRule::Referee if self.steps == 0 && seats_left == 1 => {
                self.finish_by_fault(output)
            }
            FaultRule::Referee | FaultRule::Engine => {
                output.eliminate(seat, fault.word());
                // A fault shows that the seat was asked, which may be a secret of the game.
                self.untold_secrets.push(text);
            }
            // Seats that were rejected together lose together.
            FaultRule::End if !self.rejected.is_empty() => {}
            FaultRule::End => self.finish_by_fault(output),
        }
    }

    fn epilogue(&self) -> String {
        printable_lines(&self.last_picture)
    }

    fn duplicate(&self) -> Box<dyn Referee> {
        Box::new(self.clone())
    }

    fn frame_count(&self, _view: &View<'_>) -> usize {
        self.frames.len()
    }

    fn frame(&self, view: &View<'_>) -> serde_json::Result<Box<RawValue>> {
        let picture = self.frames[view.frame].shown_to(view.output.audience());
        let told = if view.frame == 0 { view.told } else { &[] };
        to_raw_value(&ShownFrame { picture, told })
    }
}
