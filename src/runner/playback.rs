//! Referees a finished match again, from its record and its journal.

use matchline_protocol::LONGEST_LINE;

use super::journal::{Entry, EntryKind};
use super::record::Record;
use crate::games::{
    Audience, FrameRecorder, Outcome, Rules, StoredRulesError, Table, TimeControl, built_in,
    referee_for,
};

#[derive(Debug, thiserror::Error)]
pub enum Unplayable {
    #[error(transparent)]
    Rules(#[from] StoredRulesError),
    #[error("its record is damaged: {0}")]
    Damaged(&'static str),
}

impl Record {
    /// A table at the start of this match. It needs neither a game's folder nor its program.
    pub fn table(&self, recorder: FrameRecorder) -> Result<Table, Unplayable> {
        let seats = self.players.len();
        if let Some(provenance) = &self.provenance {
            let referee = referee_for(provenance, &self.players, self.rules_version, LONGEST_LINE);
            let ms = |key| self.settings.value(key)?.parse().ok();
            let clock = TimeControl {
                // Before version 3, a game could have a setting of its own by that name.
                increment_ms: ms("increment")
                    .filter(|_| self.rules_version >= 3)
                    .unwrap_or(0),
                ..TimeControl::new(ms("time").unwrap_or(0), 0)
            };
            return Ok(Table::with_referee(
                referee,
                seats,
                clock,
                Audience::Everyone,
                recorder,
            ));
        }
        let game = built_in(&self.game).ok_or(StoredRulesError::Newer)?;
        let rules = Rules::stored(game, self.settings.clone(), self.rules_version)?;
        if seats != rules.seats {
            return Err(Unplayable::Damaged("the players do not fill the seats"));
        }
        Ok(Table::recorded(
            &rules,
            &self.players,
            self.seed,
            Audience::Everyone,
            recorder,
        ))
    }

    /// Referees the match again, and checks that it ends as recorded.
    pub fn replay(&self, journal: &str) -> Result<Table, Unplayable> {
        let mut table = self.table(FrameRecorder::of(0..0))?;
        play_back(&mut table, journal)?;
        if !self.is_confirmed_by(table.outcome()) {
            return Err(Unplayable::Damaged("the referee comes to another result"));
        }
        Ok(table)
    }

    /// Whether refereeing the match again gave the recorded result. Texts are not compared, because
    /// their wording may have changed since.
    pub fn is_confirmed_by(&self, outcome: Option<&Outcome>) -> bool {
        let result_of = |outcome: &Outcome| {
            let placings = outcome
                .placings
                .iter()
                .map(|placing| (placing.result, placing.rank, placing.fault));
            (outcome.reason.clone(), placings.collect::<Vec<_>>())
        };
        self.outcome.is_aborted() || outcome.map(result_of) == Some(result_of(&self.outcome))
    }
}

/// Applies whole entries of a journal to a table.
pub fn play_back(table: &mut Table, journal: &str) -> Result<(), Unplayable> {
    for entry in Entry::read_all(journal) {
        let entry = entry
            .filter(|entry| entry.seat < table.seats())
            .ok_or(Unplayable::Damaged("an entry is unreadable"))?;
        table.deliver(|_, _| {});
        match entry.kind {
            EntryKind::Reply(line) if table.is_asked(entry.seat) => {
                // A mistake has its consequences at the table, and there is nobody to tell of it.
                let _ = table.reply(entry.seat, line, entry.charged_ms);
            }
            EntryKind::Forfeit(fault, detail) if !table.is_out(entry.seat) => {
                table.forfeit(entry.seat, fault, &detail.into(), entry.charged_ms)
            }
            EntryKind::Outage => {}
            EntryKind::Reply(_)
            | EntryKind::Told(_)
            | EntryKind::Closed(_)
            | EntryKind::File(_)
                if !table.has_turns() => {}
            EntryKind::Step(line) if table.awaits_step() => {
                table
                    .step(line)
                    .map_err(|_| Unplayable::Damaged("a step of the referee's is invalid"))?;
            }
            _ => return Err(Unplayable::Damaged("a seat acts out of turn")),
        }
    }
    Ok(())
}
