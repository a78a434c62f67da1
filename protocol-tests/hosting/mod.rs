//! Bots that are handed in, and the workers that run them.

mod blame;
mod handing_in;
mod hosted_bots;
mod hosted_play;
mod ladder;
mod sandbox;
mod workers;
