//! A server's services in a temporary folder, with no sockets, for unit tests.

use std::sync::Arc;

use matchline_protocol::Name;
use tempfile::TempDir;

use super::certificate;
use super::coordinator::Reservations;
use super::hosting::spool::SpooledArchive;
use super::hosting::submissions::StorageTurn;
use super::services::Services;
use crate::config::Config;
use crate::hosting::Version;
use crate::store::Folder;

pub struct TestServer {
    pub services: Arc<Services>,
    /// The matches that have been paired. Nothing plays them unless the test does.
    pub reservations: Reservations,
    pub folder: TempDir,
}

impl TestServer {
    pub fn open(config: &str) -> Self {
        Self::open_in(tempfile::tempdir().unwrap(), config)
    }

    /// Another server on the same folder, once this one's store is closed.
    pub async fn restart(self, config: &str) -> Self {
        self.services.store.close().await.unwrap();
        Self::open_in(self.folder, config)
    }

    /// Hands in a Pentago bot whose archive is this text.
    pub async fn hand_in(&self, author: &str, archive: &str) -> Version {
        let archive = SpooledArchive::of(archive.as_bytes()).await;
        let turn = StorageTurn::take(&self.services).await;
        turn.store(&name(author), &archive).await.unwrap();
        let arrival = self
            .services
            .versions
            .note_arrival("pentago", &name(author));
        let contents = crate::hosting::VersionContents {
            command: "./bot".into(),
            ..Default::default()
        };
        let (version, receipt) = arrival.add(name(author), &archive, contents);
        receipt.stored().await;
        version
    }

    fn open_in(folder: TempDir, config: &str) -> Self {
        let mut config = Config::parse(config).unwrap();
        config.data = Some(folder.path().into());
        let claimed = Folder::claim(folder.path()).unwrap();
        let tls = certificate::load_and_watch(None, &claimed).unwrap();
        let (services, reservations) =
            Services::open(config, &claimed, [("lobby", 7400)].into(), tls).unwrap();
        Self {
            services,
            reservations,
            folder,
        }
    }
}

pub fn name(text: &str) -> Name {
    text.parse().unwrap()
}
