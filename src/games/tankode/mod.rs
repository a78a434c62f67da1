//! Tankode: tanks that see only what their radar touches, in exact integer physics.

mod appearance;
mod arena;
mod battle;
mod bot;
mod field;
mod geometry;
mod guide;
mod gunner;
mod lines;
mod manoeuvre;
mod packing;
mod picture;
mod radar;
mod ratio;
mod ratio_parser;
mod referee;
mod setting_values;
mod setup;
mod steps;
mod tank;
#[cfg(test)]
mod tests;
mod tooling;
mod units;

use super::{BuiltInSource, Game, Level, StarterBot, TimeControl};
use manoeuvre::ORDERS;

pub static GAME: Game = Game {
    name: "tankode",
    summary: "2 to 16 players; tank battles by radar",
    rules_version: 1,
    seats: 2..=16,
    clock: Some(TimeControl::new(10_000, 50)),
    line_bytes: None,
    blank_answers: false,
    early_line_warning: None,
    hides_live_matches: true,
    forbidden_names: &[],
    secret_settings: &[],
    source: &BuiltInSource {
        starter: Some(StarterBot {
            file: "tankode.py",
            source: include_str!("../../../examples/tankode.py"),
        }),
        help: || format!("{RULES}\nBy hand, with practice tankode:\n{ORDERS}"),
        configure: setup::configure,
        house_bot: |level, random| match level {
            Level::Random => Box::new(bot::RandomBot::new(random)),
            Level::Strong => Box::new(bot::StrongBot::new(random)),
        },
    },
    tooling: tooling::TOOLING,
};

const RULES: &str = "\
    Tanks fight in a walled arena, 120 ticks to the second, and the last one standing wins.\n\
    A tank sees only along its radar's ray. Twelve full shots destroy it, and crashes hurt too.\n\
    A bot first sends a name and six colours. Each tick it reads: life speed enemy wall\n\
    and answers: accel body turret radar shoot, each from -1 to 1, such as 1 0 0 1/2 1.\n\
    Settings: seats=2 charge=1/60 ticks=12000 idle=2400 time=10000 delay=50 startup=5000, \
    seed, and\n\
    arena=plaza|keep|pillars|spokes|pinwheel|bunkers, or field=12x8 obstacles=x,y,x,y,x,y;... \
    start=x,y,heading;...";
