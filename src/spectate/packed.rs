//! All the frames of a finished match, in little enough room for one file.

use std::cmp::Reverse;
use std::io::Write;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::write::ZlibEncoder;
use serde::Serialize;

use super::checkpoints::Checkpoints;
use super::page::PAGE_FRAMES;

/// Past this total size, pages leave out the seats' lines, which may not compress at all. Pictures
/// are always kept.
const MOST_PACKED_BYTES: usize = 9_000_000;

pub struct WholeMatch {
    /// A page as the API gives it, with all the frames unless they are packed.
    pub page: String,
    pub packed: Vec<PackedPage>,
}

/// [`crate::games::PackedFrames`], compressed and in Base64.
#[derive(Serialize)]
pub struct PackedPage {
    from: usize,
    picture: String,
    lines: Option<String>,
}

impl WholeMatch {
    pub fn of(checkpoints: &Checkpoints) -> anyhow::Result<Self> {
        let outline = &checkpoints.outline;
        let Some(pack) = checkpoints.frame_packer else {
            let page = outline.unbounded_page(0, checkpoints.frames(0..outline.total)?.iter());
            return Ok(Self {
                page,
                packed: Vec::new(),
            });
        };
        let mut packed = Vec::new();
        for from in (0..outline.total).step_by(PAGE_FRAMES) {
            let frames = pack(
                checkpoints
                    .frames(from..from + PAGE_FRAMES)?
                    .make_contiguous(),
            )?;
            packed.push(PackedPage {
                from,
                picture: compress(&frames.picture)?,
                lines: Some(compress(&frames.lines)?),
            });
        }
        let fault_frames: Vec<_> = outline.faults.iter().map(|fault| fault.frame).collect();
        drop_lines_to_fit(&mut packed, &fault_frames, MOST_PACKED_BYTES);
        Ok(Self {
            page: outline.unbounded_page(0, std::iter::empty()),
            packed,
        })
    }
}

fn compress(bytes: &[u8]) -> std::io::Result<String> {
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(bytes)?;
    Ok(BASE64_STANDARD.encode(encoder.finish()?))
}

/// The lines around faults are kept first, and then the latest.
fn drop_lines_to_fit(pages: &mut [PackedPage], fault_frames: &[usize], most_bytes: usize) {
    let picture_bytes = pages.iter().map(|page| page.picture.len()).sum();
    let mut room = most_bytes.saturating_sub(picture_bytes);
    let mut by_priority: Vec<_> = pages.iter_mut().collect();
    by_priority.sort_by_key(|page| {
        // The answer to a frame is in the next, which may begin a page.
        let has_fault = fault_frames
            .iter()
            .any(|&frame| (page.from..=page.from + PAGE_FRAMES).contains(&(frame + 1)));
        Reverse((has_fault, page.from))
    });
    for page in by_priority {
        match room.checked_sub(page.lines.as_ref().map_or(0, String::len)) {
            Some(left) => room = left,
            None => page.lines = None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_are_kept_around_faults_and_then_from_the_end() {
        let kept = |fault_frames: &[usize], most_bytes| {
            let page = |number| PackedPage {
                from: number * PAGE_FRAMES,
                picture: "p".into(),
                lines: Some("ll".into()),
            };
            let mut pages = [0, 1, 2, 3].map(page);
            drop_lines_to_fit(&mut pages, fault_frames, most_bytes);
            pages.map(|page| page.lines.is_some())
        };
        assert_eq!(kept(&[], 12), [true; 4]);
        assert_eq!(kept(&[5], 9), [true, false, false, true]);
        assert_eq!(kept(&[PAGE_FRAMES - 1], 9), [true, true, false, false]);
        assert_eq!(kept(&[5], 3), [false; 4]);
    }
}
