//! A match between house bots that shows what a built-in game looks like. It is never stored.

use matchline_protocol::Name;
use serde::Serialize;
use serde_json::value::RawValue;

use super::page::{Outline, PAGE_FRAMES};
use crate::games::Level::{Random, Strong};
use crate::games::{
    Audience, FrameRecorder, Level, Rules, Settings, Table, built_in, play_house_bots,
};

const SEED: u64 = 1;
/// For each game, the bots and the settings that make a match short and lively. Equal tanks would
/// mirror each other's moves.
const LINEUPS: [(&str, &[Level], &str); 3] = [
    ("pentago", &[Strong; 2], "opening=2"),
    (
        "tankode",
        &[Strong, Random, Strong, Strong, Random],
        "seats=5 arena=pillars",
    ),
    ("mafia", &[Strong; 7], "seats=7 rounds=3"),
];

#[derive(Serialize)]
pub struct Exhibition {
    players: Vec<Name>,
    /// The first page of its frames.
    page: Box<RawValue>,
}

impl Exhibition {
    /// `None` for a game from a folder. This takes about as long as a house match.
    pub fn of(game: &str) -> Option<Self> {
        let (_, levels, settings) = LINEUPS.iter().find(|(name, ..)| *name == game)?;
        let settings = Settings::parse(settings.split(' ')).ok()?;
        let rules = Rules::new(built_in(game)?, settings).ok()?;
        let name = |(level, number): (&Level, usize)| level.player_name(number);
        let players: Vec<_> = levels.iter().zip(1..).map(name).collect();
        let recorder = FrameRecorder::of(0..PAGE_FRAMES);
        let mut table = Table::recorded(&rules, &players, SEED, Audience::Public, recorder);
        play_house_bots(&rules, &mut table, levels, SEED, PAGE_FRAMES).ok()?;
        let page = Outline::of(&table, false).page(0, table.into_frames().iter());
        let page = RawValue::from_string(page).ok()?;
        Some(Self { players, page })
    }
}
