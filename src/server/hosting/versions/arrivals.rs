//! Uploads on their way to becoming versions.

use matchline_protocol::Name;

use super::registry::{ArrivedUpload, Versions};
use crate::hosting::{Version, VersionContents};
use crate::server::hosting::spool::SpooledArchive;
use crate::store::{Change, HostedChange, Receipt};

/// An upload that is whole, and not yet a version. A deadline that it has met waits for it.
pub struct Arrival<'a> {
    versions: &'a Versions,
    upload: ArrivedUpload,
}

impl Versions {
    pub fn note_arrival(&self, game: &'static str, name: &Name) -> Arrival<'_> {
        let mut arrivals = self.arrivals.lock();
        let upload = ArrivedUpload {
            game,
            name: name.clone(),
            unix_ms: jiff::Timestamp::now().as_millisecond(),
        };
        arrivals.push(upload.clone());
        Arrival {
            versions: self,
            upload,
        }
    }
}

impl Arrival<'_> {
    /// Makes the upload a version, whose archive must be in the store. `author` is its name as it
    /// was registered.
    pub fn add(
        self,
        author: Name,
        archive: &SpooledArchive,
        contents: VersionContents,
    ) -> (Version, Receipt) {
        let ArrivedUpload { game, unix_ms, .. } = self.upload;
        let mut bots = self.versions.bots.lock();
        let earlier = bots.bot(game, &author).map_or(0, |bot| bot.versions.len());
        let number = earlier as u32 + 1;
        let version = Version {
            bytes: archive.bytes,
            is_directory: contents.command.is_empty(),
            ..Version::new(game, author, number, archive.digest.clone(), unix_ms)
        };
        bots.put(version.clone());
        self.versions.changes.send_replace(());
        let change = HostedChange::NewVersion(version.clone(), contents);
        (version, self.versions.store.submit(Change::Hosted(change)))
    }
}

impl Drop for Arrival<'_> {
    fn drop(&mut self) {
        let mut arrivals = self.versions.arrivals.lock();
        if let Some(index) = arrivals.iter().position(|upload| *upload == self.upload) {
            arrivals.swap_remove(index);
        }
    }
}
