//! The `--data` option, through which a subcommand reaches a server's records or the running
//! server.

use std::path::PathBuf;

use super::output::print;
use crate::admin::{self, Order};
use crate::config::DEFAULT_DATA;
use crate::store::Reader;

#[derive(clap::Args)]
pub struct Data {
    /// The server's data folder
    #[arg(long, value_name = "DIR", default_value = DEFAULT_DATA, env = "MATCHLINE_DATA", global = true)]
    data: PathBuf,
}

impl Data {
    pub fn reader(&self) -> anyhow::Result<Reader> {
        Reader::open(&self.data)
    }

    /// Returns the server's reply.
    pub fn ask(&self, order: Order, body: &[u8]) -> anyhow::Result<String> {
        admin::send(&self.data, order, body)
    }

    pub fn order(&self, order: Order) -> anyhow::Result<()> {
        print(self.ask(order, &[])?)
    }
}
