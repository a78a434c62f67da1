//! Whole matches in memory, for the games' tests.

use matchline_protocol::Name;

use super::{HouseBot, Level, Outcome, Random, Rules, SettingError, Settings, Table, find};

pub fn try_rules(game: &str, settings: &str) -> Result<Rules, SettingError> {
    Rules::new(find(game).unwrap(), Settings::parse(settings.split_whitespace())?)
}

pub fn rules(game: &str, settings: &str) -> Rules {
    try_rules(game, settings).unwrap()
}

/// `p0`, `p1` and so on.
pub fn players(count: usize) -> Vec<Name> {
    (0..count).map(|seat| format!("p{seat}").parse().unwrap()).collect()
}

pub fn table(game: &str, settings: &str, seed: u64) -> Table {
    let rules = rules(game, settings);
    Table::narrated(&rules, &players(rules.seats), seed, true)
}

/// The lines that wait for each seat.
pub fn mail(table: &mut Table, seats: usize) -> Vec<String> {
    let mut lines = vec![String::new(); seats];
    table.deliver(|seat, mail| lines[seat].push_str(mail.lines));
    lines
}

/// Plays house bots against each other. None of them may make a mistake.
pub fn spar(rules: &Rules, levels: &[Level], seed: u64) -> Outcome {
    let bot = |(seat, &level)| (rules.game.house_bot)(level, Random::new(seed, &format!("bot {seat}")));
    let mut bots: Vec<Box<dyn HouseBot>> = levels.iter().enumerate().map(bot).collect();
    let mut table = Table::new(rules, &players(levels.len()), seed);
    while table.outcome().is_none() {
        let mut asked = Vec::new();
        table.deliver(|seat, mail| {
            mail.lines.lines().for_each(|line| _ = bots[seat].hear(line));
            asked.extend(mail.prompted.then_some(seat));
        });
        for seat in asked {
            let line = bots[seat].answer();
            assert_eq!(table.reply(seat, &line, 0), Ok(()), "{line}");
        }
    }
    table.outcome().unwrap().clone()
}

/// How many of `games` duels the strong bot wins against the random one, with seats alternating.
pub fn strong_wins(rules: &Rules, games: u64) -> usize {
    let wins = |seed: &u64| {
        let (strong, mut levels) = (*seed as usize % 2, [Level::Random; 2]);
        levels[strong] = Level::Strong;
        spar(rules, &levels, *seed).placings[strong].result == super::Verdict::Win
    };
    (0..games).filter(wins).count()
}
