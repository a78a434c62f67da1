//! Tests of whole tournaments, in virtual time and with no real server.

mod absence;
mod completeness;
mod first_rules;
mod formats;
mod hosted;
mod hosted_invariants;
mod invariants;
mod large_fields;
mod mock_server;
mod organising;
mod report;
mod swiss_tables;
mod variation;
