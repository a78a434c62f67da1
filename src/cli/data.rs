//! The `--data` option, through which a subcommand reaches a server's records or the running
//! server.

use std::path::PathBuf;

use super::output::print;
use super::replies::describe_reply;
use crate::config::DEFAULT_DATA;
use crate::server::organiser::{self, Order, Reply};
use crate::store::{Database, Folder, Reader};

#[derive(clap::Args)]
pub struct Data {
    /// The server's data folder
    #[arg(long, value_name = "DIR", default_value = DEFAULT_DATA)]
    #[arg(env = "MATCHLINE_DATA", global = true)]
    data: PathBuf,
}

impl Data {
    pub fn database(&self) -> anyhow::Result<Database> {
        Database::open(&self.data)
    }

    pub fn reader(&self) -> anyhow::Result<Reader> {
        Reader::open(&self.data)
    }

    /// Gives an order to the running server, and returns its reply.
    pub fn ask(&self, order: Order) -> anyhow::Result<Reply> {
        self.ask_with_archive(order, &[])
    }

    pub fn ask_with_archive(&self, order: Order, archive: &[u8]) -> anyhow::Result<Reply> {
        organiser::send(&self.data, &order, archive)
    }

    /// Fails while a server runs there.
    pub fn claim(&self) -> anyhow::Result<Folder> {
        Folder::claim(&self.data)
    }

    /// Gives an order, and prints what it did.
    pub fn order(&self, order: Order) -> anyhow::Result<()> {
        print(describe_reply(self.ask(order)?)?)
    }
}
