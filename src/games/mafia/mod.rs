//! Mafia: a village votes by day, and a hidden minority kills by night.

mod answer;
mod bot;
mod guide;
mod lines;
mod memory;
mod referee;
mod roles;
#[cfg(test)]
mod tests;
mod workshop;

use matchline_protocol::Name;

use super::{Configured, Game, Guide, Referee, SettingsReader, Setup};
use lines::Wording;
use roles::Cast;

pub static GAME: Game = Game {
    name: "mafia",
    summary: "6 to 24 players; find the mafia by talk and votes before they take the village",
    rules_version: 1,
    help: || format!("{RULES}\n{}", guide::phrasebook()),
    seats: 6..=24,
    time_ms: 60_000,
    delay_ms: 1000,
    blank_answers: true,
    early_line_warning: Some(
        "a line came before its wake-up, so your answers may be one step out all game: \
         do not answer the first block (the names), and write exactly one line for each later block",
    ),
    hides_contests: false,
    forbidden_names: &["Rise", "Dawn", "It", "The", "no"],
    secret_settings: &["roles"],
    configure,
    house_bot: |level, random| Box::new(bot::Bot::new(level, random)),
    workshop: workshop::WORKSHOP,
};

const RULES: &str = "\
A third of the players are mafia, who know each other. One of the others is the cop, and one the doctor.
By day everyone talks and votes, and whoever has most votes is lynched; not voting counts for no one.
By night the mafia picks a victim, the cop investigates someone, and the doctor protects someone.
The village wins when the mafia is gone, and the mafia when it is half of the living.
Settings: seats=6 rounds=50 days=30 wording=published|controller time=60000 delay=1000, seed, roles=mafia,cop,...
By night, answer a name. By day, answer vote NAME, vote no one, a blank line, or say ID [SUBJECT] [RECIPIENT]:";

#[derive(Clone)]
struct Mafia {
    rounds: u32,
    days: u32,
    wording: Wording,
    /// `None` leaves the roles to the seed.
    cast: Option<Cast>,
}

fn configure(settings: &mut SettingsReader, seats: usize) -> Configured {
    let mafia = Mafia {
        rounds: settings.number("rounds", 50, 1..=200)?,
        days: settings.number("days", 30, 1..=100)?,
        wording: settings.or("wording", Wording::Published)?,
        cast: settings.secret("roles")?,
    };
    if let Some(cast) = &mafia.cast {
        cast.check(seats).map_err(|why| settings.refuse("roles", why))?;
    }
    Ok(Box::new(mafia))
}

impl Setup for Mafia {
    fn referee(&self, players: &[Name], seed: u64) -> Box<dyn Referee> {
        Box::new(referee::Match::new(self.clone(), players, seed))
    }

    fn guide(&self) -> Box<dyn Guide> {
        Box::new(guide::Narrator::new(self.rounds))
    }
}
