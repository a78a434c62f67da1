//! Bots that are handed in, and the workers that run them.

mod advice;
mod blame;
mod handing_in;
mod holding_up;
mod hosted_bots;
mod hosted_play;
mod ladder;
mod libraries;
mod ordinary_machine;
mod room;
mod sandbox;
mod workers;
