//! What a seat is told as its match begins, and as it ends.

use matchline_bot_process::MatchDetails;
use matchline_protocol::{Control, Name};

use crate::games::{Outcome, Rules, Settings};

/// What one seat is told as its match begins.
pub struct MatchStart<'a> {
    /// The match's number, which is 0 in a local game.
    pub id: u64,
    pub rules: &'a Rules,
    /// The public settings. They differ from those of the rules where lag has added to the delay.
    pub settings: &'a Settings,
    pub players: &'a [Name],
    pub seat: usize,
}

impl<'a> MatchStart<'a> {
    pub fn local(rules: &'a Rules, players: &'a [Name], seat: usize) -> Self {
        Self {
            id: 0,
            rules,
            settings: &rules.public,
            players,
            seat,
        }
    }

    /// The `@start` line for a connected player.
    pub fn line(&self) -> Control {
        let mut line = Control::new("start")
            .with("match", self.id)
            .with("game", self.rules.game.name)
            .with("seat", self.seat)
            .with("players", comma_list(self.players));
        for (key, value) in self.settings.iter() {
            line = line.with(key, value);
        }
        match self.preset() {
            Some(preset) => line.with("preset", preset),
            None => line,
        }
    }

    /// The contents of the match file, for a bot that runs locally or in a slot.
    pub fn details(&self) -> MatchDetails {
        let settings = self
            .settings
            .iter()
            .map(|(key, value)| (key.into(), value.into()));
        let preset = self.preset().map(|preset| ("preset".into(), preset));
        MatchDetails {
            id: self.id,
            game: self.rules.game.name.into(),
            seat: self.seat,
            players: self.players.iter().map(Name::to_string).collect(),
            settings: settings.chain(preset).collect(),
            house_seed: None,
        }
    }

    /// The keys of the secret settings that somebody has fixed, with `seed` first.
    fn preset(&self) -> Option<String> {
        let mut keys: Vec<_> = self.rules.secret.iter().map(|(key, _)| key).collect();
        keys.sort_by_key(|&key| key != "seed");
        (!keys.is_empty()).then(|| keys.join(","))
    }
}

pub fn end_line(id: u64, seed: u64, outcome: &Outcome, seat: usize) -> Control {
    let placing = &outcome.placings[seat];
    let mut line = Control::new("end")
        .with("match", id)
        .with("result", placing.result.word())
        .with("reason", &outcome.reason);
    if let Some(fault) = placing.fault {
        line = line.with("fault", fault.word());
    }
    line = line.with("seed", seed);
    match &placing.detail {
        Some(detail) if !outcome.text.contains(&**detail) => {
            line.text(format_args!("{}; you {detail}", outcome.text))
        }
        _ => line.text(&outcome.text),
    }
}

pub fn comma_list(players: &[Name]) -> String {
    players
        .iter()
        .map(Name::as_str)
        .collect::<Vec<_>>()
        .join(",")
}
