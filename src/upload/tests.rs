use std::io::{Cursor, Write};

use matchline_bot_process::bundle::{self, Recipe, SizeLimits};
use zip::write::SimpleFileOptions;

use super::*;
use crate::games::built_in;

const LIMITS: SizeLimits = SizeLimits {
    packed_bytes: 1 << 20,
    unpacked_bytes: 4 << 20,
};

/// `PATH>TARGET` is a link.
fn zip_of(entries: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let options = SimpleFileOptions::default();
    for (path, contents) in entries {
        if let Some((path, target)) = path.split_once('>') {
            zip.add_symlink(path, target, options).unwrap();
        } else {
            zip.start_file(path, options).unwrap();
            zip.write_all(contents).unwrap();
        }
    }
    zip.finish().unwrap().into_inner()
}

fn take_in(upload: &[u8], format: Format) -> Result<Vec<u8>, String> {
    let mut archive = Vec::new();
    let game = built_in("pentago").unwrap();
    repack(Cursor::new(upload), format, game, LIMITS, &mut archive)
        .and_then(|_| bundle::inspect(&archive[..], LIMITS.unpacked_bytes))
        .map_err(|error| format!("{error:#}"))?;
    Ok(archive)
}

fn take_in_zip(zip: &[u8]) -> Result<Vec<u8>, String> {
    take_in(zip, Format::Zip(GivenCommands::default()))
}

fn select(paths: &str) -> (String, String) {
    let paths: Vec<_> = paths.split(' ').map(String::from).collect();
    let selection = Selection::of(&paths).unwrap();
    (selection.files().join(" "), selection.left_out.join(" "))
}

#[test]
fn sole_top_folders_and_what_systems_add_are_taken_off() {
    for (paths, files, left_out) in [
        ("main.py lib/a.py", "lib/a.py main.py", ""),
        ("bot/ bot/bot/ bot/bot/main.py", "main.py", ""),
        (
            "bot\\main.py bot\\lib\\a.py bot\\Thumbs.db",
            "lib/a.py main.py",
            "Thumbs.db",
        ),
        (
            "bot/main.py bot/.DS_Store __MACOSX/bot/._main.py",
            "main.py",
            ".DS_Store __MACOSX",
        ),
        (
            "./b/main.py ./b/.git/HEAD b/.venv/pyvenv.cfg b/.venv/x",
            "main.py",
            ".git .venv",
        ),
        (
            "b/main.py b/pyvenv.cfg b/Lib/x b/data/y",
            "data/y main.py",
            "Lib pyvenv.cfg",
        ),
        ("b/main.py .venv/pyvenv.cfg", "main.py", ".venv"),
        ("one/main.py two/main.py", "one/main.py two/main.py", ""),
    ] {
        assert_eq!(select(paths), (files.into(), left_out.into()), "{paths}");
    }
}

#[test]
fn the_files_choose_the_commands_unless_the_author_does() {
    let choose = |game, files: &str, command: &str| {
        let files: Vec<_> = files.split(',').map(String::from).collect();
        let given = GivenCommands {
            command: command.into(),
            build: String::new(),
        };
        let recipe = choose_recipe(built_in(game).unwrap(), &files, &given);
        recipe
            .map(|it| format!("{}|{}", it.build, it.command.join(",")))
            .ok()
    };
    for (files, commands) in [
        ("Makefile,bot.py,main.py", "|python3,main.py"),
        ("main.cpp,Makefile", "make|./bot"),
        ("Bot.java,Board.java", "javac Bot.java|java,Bot"),
        ("my bot.py,notes.txt,lib/a.py", "|python3,my bot.py"),
        (
            "my bot.rs",
            "rustc -O --edition 2021 -o bot 'my bot.rs'|./bot",
        ),
    ] {
        assert_eq!(choose("pentago", files, "").unwrap(), commands);
    }
    assert_eq!(choose("pentago", "a.py,b.py", ""), None);
    assert_eq!(choose("pentago", "main.c", "sh 'a b'").unwrap(), "|sh,a b");
    assert_eq!(choose("mafia", "run,main.py", "").unwrap(), "|");
}

#[test]
fn the_same_files_give_the_same_archive_whichever_way_they_come() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("lib")).unwrap();
    let files: [(&str, &[u8]); 3] = [("main.py", b"main"), ("lib/é.py", b"e"), ("lib.py", b"")];
    let mut loose = Vec::new();
    let mut start = 0;
    for (path, contents) in files {
        std::fs::write(folder.path().join(path), contents).unwrap();
        let (path, bytes) = (path.into(), contents.len() as u64);
        loose.push(LooseFile { path, start, bytes });
        start += bytes;
    }
    let pack = |command: &[&str]| {
        let recipe = Recipe {
            command: command.iter().map(|&word| word.into()).collect(),
            build: String::new(),
        };
        bundle::pack(folder.path(), &recipe, LIMITS)
            .unwrap()
            .archive
    };
    let expected = Ok(pack(&["python3", "main.py"]));
    assert_eq!(take_in_zip(&zip_of(&files)), expected);
    assert_eq!(
        take_in(
            b"maine",
            Format::LooseFiles(loose, GivenCommands::default())
        ),
        expected
    );
    assert_eq!(take_in(&pack(&[]), Format::Archive), expected);

    let mut downloaded = Cursor::new(Vec::new());
    to_zip(&expected.as_ref().unwrap()[..], "ann-1", &mut downloaded).unwrap();
    assert_eq!(take_in_zip(downloaded.get_ref()), expected);
}

#[test]
fn a_zip_file_that_is_unsafe_or_too_large_is_refused_with_its_cause() {
    let main: (&str, &[u8]) = ("main.py", b"print('a move')");
    let with = |path, contents| zip_of(&[main, (path, contents)]);
    let zeros = vec![0; 5 << 20];
    let noise: Vec<_> = (0..50_000)
        .flat_map(|n| crate::secret::hash(&n.to_string()))
        .collect();
    let replaced = |zip: Vec<u8>, old: &[u8], new: &[u8]| {
        let mut zip = zip;
        while let Some(at) = zip.windows(old.len()).position(|window| window == old) {
            zip[at..at + new.len()].copy_from_slice(new);
        }
        zip
    };
    let understated = replaced(
        with("big", &zeros),
        &(5_u32 << 20).to_le_bytes(),
        &9_u32.to_le_bytes(),
    );
    let mut checksum = flate2::Crc::new();
    checksum.update(main.1);
    let damaged = replaced(zip_of(&[main]), &checksum.sum().to_le_bytes(), b"oops");
    let names: Vec<_> = (0..10_001).map(|number| number.to_string()).collect();
    let many: Vec<_> = names.iter().map(|name| (name.as_str(), &b""[..])).collect();
    let mut overlapping =
        zip::ZipWriter::new_append(Cursor::new(with("a", &noise[..999]))).unwrap();
    overlapping.shallow_copy_file("a", "b").unwrap();
    let overlapping = overlapping.finish().unwrap().into_inner();
    for (zip, cause) in [
        (overlapping, "overlap"),
        (with("../x", b""), "leads outside"),
        (with("a\\..\\..\\x", b""), "leads outside"),
        (with("/etc/x", b""), "leads outside"),
        (with("C:\\x", b""), "leads outside"),
        (with("link>/etc/passwd", b""), "leads outside"),
        (with("link>..", b""), "leads outside"),
        (zip_of(&[main, ("link>.", b""), ("link/x", b"")]), "twice"),
        (with("./main.py", b""), "twice"),
        (with("big", &zeros), "may take 4 MiB"),
        (with("noise", &noise), "may have 1 MiB"),
        (understated, "\"big\""),
        (damaged, "damaged"),
        (zip_of(&many), "over 10000 files"),
        (zip_of(&[("__MACOSX/x", b"")]), "no files"),
        (zip_of(&[main])[..40].into(), "cut short"),
        (main.1.into(), "no zip file"),
    ] {
        let error = take_in_zip(&zip).map(drop).unwrap_err();
        assert!(error.contains(cause), "{cause}: {error}");
    }
    assert!(take_in_zip(&with("link>main.py", b"")).is_ok());
}

#[test]
fn an_archive_in_gzip_is_checked_as_one_in_zstd_is() {
    let gzip_of = |path: &str, bytes: u64| {
        let recipe = Recipe {
            command: vec!["./bot".into()],
            build: String::new(),
        };
        let kind = bundle::EntryKind::File {
            bytes,
            is_executable: false,
        };
        let mut archive = bundle::ArchiveWriter::new(Vec::new(), &recipe).unwrap();
        archive
            .add(path.as_ref(), &kind, std::io::repeat(0))
            .unwrap();
        let archive = archive.finish().unwrap();
        let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        zstd::stream::copy_decode(&archive[..], &mut gzip).unwrap();
        (gzip.finish().unwrap(), archive)
    };
    let take = |gzip: &[u8]| take_in(gzip, Format::GzippedArchive);
    let (gzip, archive) = gzip_of("bot", 100_000);
    assert_eq!(take(&gzip), Ok(archive.clone()));
    assert!(take(&gzip[..gzip.len() / 2]).is_err() && take(&archive).is_err());
    for (path, bytes, cause) in [
        ("bot", 2 * LIMITS.unpacked_bytes, "too large"),
        ("missing/bot", 1, "in none of its folders"),
    ] {
        let refusal = take(&gzip_of(path, bytes).0).unwrap_err();
        assert!(refusal.contains(cause), "{refusal}");
    }
}
