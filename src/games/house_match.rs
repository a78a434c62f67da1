//! A match between a built-in game's house bots, played in memory with no clock.

use super::{HouseBot, HousePlayer, Level, Mistake, Random, Rules, Table};

/// Plays until the match is over, or has `most_frames`. It fails at a bot's first mistake.
pub fn play_house_bots(
    rules: &Rules,
    table: &mut Table,
    levels: &[Level],
    seed: u64,
    most_frames: usize,
) -> Result<(), Mistake> {
    let mut bots: Vec<Box<dyn HouseBot>> = Vec::new();
    for (seat, &level) in levels.iter().enumerate() {
        let random = Random::new(seed, &format!("bot {seat}"));
        let Some(HousePlayer::Bot(bot)) = rules.game.source.house(level, random) else {
            panic!("{} is no built-in game", rules.game.name);
        };
        bots.push(bot);
    }
    while table.outcome().is_none() && table.frame_count() < most_frames {
        let mut asked = Vec::new();
        table.deliver(|seat, mail| {
            for line in mail.lines.lines() {
                bots[seat].hear(line);
            }
            if mail.prompted {
                asked.push(seat);
            }
        });
        for seat in asked {
            table.reply(seat, &bots[seat].answer(), 0)?;
        }
    }
    Ok(())
}
