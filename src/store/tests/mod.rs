//! Tests of the store, on real databases in temporary folders.

mod matches;
mod ratings;
mod released;
mod support;
mod writer;
