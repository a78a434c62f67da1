//! Mafia: a village votes by day, and a hidden minority kills by night.

mod answer;
mod bot;
mod guide;
mod lines;
mod memory;
mod referee;
mod roles;
mod terms;
#[cfg(test)]
mod tests;
mod tooling;

use matchline_protocol::Name;

use super::{BuiltInEngine, Configured, Game, Guide, Referee, SettingsReader, Setup, Starter};
use lines::Wording;
use terms::Terms;

pub static GAME: Game = Game {
    name: "mafia",
    summary: "6 to 24 players; find the mafia by talk and votes before they take the village",
    rules_version: 1,
    seats: 6..=24,
    time_ms: 60_000,
    delay_ms: 1000,
    line_bytes: None,
    blank_answers: true,
    early_line_warning: Some(
        "a line came before its wake-up, so your answers may be one step out all game: do not \
         answer the first block (the names), and write exactly one line for each later block",
    ),
    hides_contests: false,
    forbidden_names: &["Rise", "Dawn", "It", "The", "no"],
    secret_settings: &["roles"],
    engine: &BuiltInEngine {
        starter: Some(Starter {
            file: "mafia.py",
            source: include_str!("../../../examples/mafia.py"),
        }),
        help: || format!("{RULES}\n{}", guide::phrasebook()),
        configure,
        house_bot: |level, random| Box::new(bot::Bot::new(level, random)),
    },
    tooling: tooling::TOOLING,
};

const RULES: &str = "\
A third of the players are mafia, who know each other. One of the others is the cop, and one the \
                     doctor.
By day everyone talks and votes, and whoever has most votes is lynched; not voting counts for no \
                     one.
By night the mafia picks a victim, the cop investigates someone, and the doctor protects someone.
The village wins when the mafia is gone, and the mafia when it is half of the living.
Settings: seats=6 rounds=50 days=30 wording=published|controller time=60000 delay=1000, seed, \
                     roles=mafia,cop,...
By night, answer a name. By day, answer vote NAME, vote no one, a blank line, or say ID [SUBJECT] \
                     [RECIPIENT]:";

fn configure(settings: &mut SettingsReader, seats: usize) -> Configured {
    let terms = Terms {
        rounds: settings.number("rounds", 50, 1..=200)?,
        days: settings.number("days", 30, 1..=100)?,
        wording: settings.or("wording", Wording::Published)?,
        cast: settings.secret("roles")?,
    };
    if let Some(cast) = &terms.cast {
        cast.check(seats)
            .map_err(|why| settings.refuse("roles", why))?;
    }
    Ok(Box::new(terms))
}

impl Setup for Terms {
    fn referee(&self, players: &[Name], seed: u64) -> Box<dyn Referee> {
        Box::new(referee::Match::new(self.clone(), players, seed))
    }

    fn guide(&self) -> Box<dyn Guide> {
        Box::new(guide::MafiaGuide::new(self.rounds))
    }
}
