//! Mafia: a village votes by day, and a hidden minority kills by night.

mod bot;
mod guide;
mod intent;
mod lines;
mod memory;
mod referee;
mod roles;
mod scoring;
mod settings;
#[cfg(test)]
mod tests;
mod tooling;
mod view;

use matchline_protocol::Name;

use super::{
    BuiltInSource, Configured, Game, Guide, Referee, SettingsReader, Setup, StarterBot, TimeControl,
};
use lines::Wording;
use settings::MafiaSettings;

pub static GAME: Game = Game {
    name: "mafia",
    summary: "6 to 24 players; find the mafia by talk and votes before they take the village",
    rules_version: 1,
    seats: 6..=24,
    clock: Some(TimeControl::new(60_000, 1000)),
    line_bytes: None,
    blank_answers: true,
    early_line_warning: Some(
        "a line came before its wake-up, so your answers may be one step out all game: do not \
         answer the first block (the names), and write exactly one line for each later block",
    ),
    hides_live_matches: false,
    forbidden_names: &["Rise", "Dawn", "It", "The", "no"],
    secret_settings: &["roles"],
    source: &BuiltInSource {
        starter: Some(StarterBot {
            file: "mafia.py",
            source: include_str!("../../../examples/mafia.py"),
        }),
        help: || format!("{RULES}\n{}", guide::message_list()),
        configure,
        house_bot: |level, random| Box::new(bot::Bot::new(level, random)),
    },
    tooling: tooling::TOOLING,
};

const RULES: &str = "\
    A third of the players are mafia, who know each other. One of the others is the cop, and one \
    the doctor.\n\
    By day everyone talks and votes, and whoever has most votes is lynched; not voting counts for \
    no one.\n\
    By night the mafia picks a victim, the cop investigates someone, and the doctor protects \
    someone.\n\
    The village wins when the mafia is gone, and the mafia when it is half of the living.\n\
    Settings: seats=6 rounds=50 days=30 wording=published|controller time=60000 delay=1000, seed, \
    roles=mafia,cop,...\n\
    By night, answer a name. By day, answer vote NAME, vote no one, a blank line, or \
    say ID [SUBJECT] [RECIPIENT]:";

fn configure(reader: &mut SettingsReader, seats: usize) -> Configured {
    let settings = MafiaSettings {
        rounds: reader.number("rounds", 50, 1..=200)?,
        days: reader.number("days", 30, 1..=100)?,
        wording: reader.or("wording", Wording::Published)?,
        cast: reader.secret("roles")?,
    };
    if let Some(cast) = &settings.cast {
        cast.check(seats)
            .map_err(|why| reader.refuse("roles", why))?;
    }
    Ok(Box::new(settings))
}

impl Setup for MafiaSettings {
    fn referee(&self, players: &[Name], seed: u64) -> Box<dyn Referee> {
        Box::new(referee::Match::new(self.clone(), players, seed))
    }

    fn guide(&self) -> Box<dyn Guide> {
        Box::new(guide::MafiaGuide::new(self.rounds))
    }
}
