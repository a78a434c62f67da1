//! The `@start` and `@end` lines of a match.

use matchline_protocol::{Control, Name};

use crate::games::{Outcome, Rules, Settings};

/// `settings` are the public ones, as they are in this match.
pub fn start_line(
    id: u64,
    rules: &Rules,
    settings: &Settings,
    players: &[Name],
    seat: usize,
) -> Control {
    let mut line = Control::new("start")
        .with("match", id)
        .with("game", rules.game.name)
        .with("seat", seat)
        .with("players", comma_list(players));
    for (key, value) in settings.iter() {
        line = line.with(key, value);
    }
    let mut preset: Vec<_> = rules.secret.iter().map(|(key, _)| key).collect();
    preset.sort_by_key(|&key| key != "seed");
    if preset.is_empty() {
        line
    } else {
        line.with("preset", preset.join(","))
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
        Some(detail) if !outcome.text.contains(detail) => {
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
