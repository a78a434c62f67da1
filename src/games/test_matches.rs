//! Whole matches in memory, for the games' tests.

use matchline_protocol::Name;

use super::{Audience, Level, Outcome, Rules, SettingError, Settings, Table, Verdict, built_in};

pub fn try_rules(game: &str, settings: &str) -> Result<Rules, SettingError> {
    let settings = Settings::parse(settings.split_whitespace())?;
    Rules::new(built_in(game).unwrap(), settings)
}

pub fn rules(game: &str, settings: &str) -> Rules {
    try_rules(game, settings).unwrap()
}

/// `p0`, `p1` and so on.
pub fn players(count: usize) -> Vec<Name> {
    (0..count)
        .map(|seat| format!("p{seat}").parse().unwrap())
        .collect()
}

pub fn table(game: &str, settings: &str, seed: u64) -> Table {
    let rules = rules(game, settings);
    Table::narrated(&rules, &players(rules.seats), seed, Audience::Everyone)
}

/// The lines that wait for each seat.
pub fn mail(table: &mut Table, seats: usize) -> Vec<String> {
    let mut lines = vec![String::new(); seats];
    table.deliver(|seat, mail| lines[seat].push_str(mail.lines));
    lines
}

/// Plays house bots against each other. None of them may make a mistake.
pub fn play_house_bots(rules: &Rules, levels: &[Level], seed: u64) -> Outcome {
    let mut table = Table::new(rules, &players(levels.len()), seed);
    super::play_house_bots(rules, &mut table, levels, seed, usize::MAX).unwrap();
    table.outcome().unwrap().clone()
}

/// How many of `games` duels the strong bot wins against the random one, with seats alternating.
pub fn strong_wins(rules: &Rules, games: u64) -> usize {
    let wins = |seed: &u64| {
        let strong = *seed as usize % 2;
        let mut levels = [Level::Random; 2];
        levels[strong] = Level::Strong;
        play_house_bots(rules, &levels, *seed).placings[strong].result == Verdict::Win
    };
    (0..games).filter(wins).count()
}
