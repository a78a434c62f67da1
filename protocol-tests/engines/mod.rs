//! Games whose engine starts its own bots. `rude/` is one with every bad habit that is known.

mod failures;
mod freezes;
mod hosted;
mod leftovers;
mod local;
mod matches;
mod rude_game;
