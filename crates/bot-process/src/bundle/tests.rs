//! Tests of packing, checking and unpacking archives.

use std::fs;
use std::os::unix::fs::symlink;

use tar::{EntryType, Header};
use tempfile::TempDir;

use super::*;

const LIMITS: SizeLimits = SizeLimits {
    packed_bytes: 1 << 20,
    unpacked_bytes: 4 << 20,
};

fn folder(files: &[(&str, &str)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    folder
}

fn refusal(folder: &TempDir) -> String {
    let error = pack(folder.path(), &Recipe::default(), LIMITS)
        .err()
        .unwrap();
    format!("{error:#}")
}

#[test]
fn a_folder_comes_back_without_what_git_leaves_out() {
    let ignored = "\u{feff}*.log \r\nout/\r\n";
    let files = [
        (".gitignore", ignored),
        (".git/HEAD", ""),
        ("a.log", ""),
        ("out/x", ""),
        ("src/main", "code"),
    ];
    let source = folder(&files);
    symlink(
        source.path().join("src/main"),
        source.path().join("src/link"),
    )
    .unwrap();
    let recipe = Recipe {
        command: vec!["./a b".into(), String::new()],
        build: "make".into(),
    };
    let packed = pack(source.path(), &recipe, LIMITS).unwrap().archive;
    assert_eq!(
        inspect(&packed[..], LIMITS.unpacked_bytes).unwrap().recipe,
        recipe
    );
    drop(source);

    let copy = TempDir::new().unwrap();
    assert_eq!(unpack(&packed[..], copy.path()).unwrap(), recipe);
    let files = copy.path().join(FILES);
    let mut names: Vec<_> = files
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().file_name())
        .collect();
    names.sort();
    assert_eq!(names, [".gitignore", "src"]);
    assert_eq!(fs::read_to_string(files.join("src/link")).unwrap(), "code");
    assert_eq!(pack(&files, &recipe, LIMITS).unwrap().archive, packed);
}

#[test]
fn a_folder_that_is_itself_a_virtual_environment_loses_only_that() {
    let source = folder(&[
        ("bot.py", ""),
        ("pyvenv.cfg", ""),
        ("bin/pip", ""),
        ("mine/lib/a", ""),
    ]);
    symlink("/bin/sh", source.path().join("bin/python")).unwrap();
    let packed = pack(source.path(), &Recipe::default(), LIMITS).unwrap();
    assert!(packed.omissions[0].contains("virtual environment: bin/, pyvenv.cfg."));
}

#[test]
fn a_link_to_outside_and_a_large_folder_are_refused_with_the_cause() {
    let source = folder(&[("a", "")]);
    symlink("..", source.path().join("up")).unwrap();
    assert!(refusal(&source).contains("up: it is a link that leads outside the folder"));
    let error = refusal(&folder(&[("a", ""), ("model", &"x".repeat(5 << 20))]));
    assert!(
        error.contains("its files may take 4 MiB") && error.contains("model (5120 KiB)"),
        "{error}"
    );
}

/// An archive as no packer would write it. Each entry is a kind, a path, and a link's target or a
/// file's size.
fn forge(entries: &[(EntryType, &str, &str)]) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    let fixed = [
        (EntryType::Regular, "command", "0"),
        (EntryType::Regular, "build", "0"),
        (EntryType::Directory, "bot", ""),
    ];
    for (kind, path, more) in fixed.iter().chain(entries) {
        let mut header = Header::new_old();
        header.as_old_mut().name[..path.len()].copy_from_slice(path.as_bytes());
        header.as_old_mut().linkname[..more.len()].copy_from_slice(more.as_bytes());
        header.set_entry_type(*kind);
        let size = more.parse().unwrap_or(0);
        header.set_size(size);
        header.set_cksum();
        archive
            .append(&header, &vec![0; size as usize][..])
            .unwrap();
    }
    zstd::encode_all(&archive.into_inner().unwrap()[..], 1).unwrap()
}

#[test]
fn a_forged_archive_is_refused() {
    use EntryType::{Fifo, Link, Regular, Symlink};
    let honest = forge(&[(Regular, "bot/a", "1"), (Symlink, "bot/b", "a")]);
    assert!(inspect(&honest[..], 1 << 20).is_ok());
    for (entries, cause) in [
        (&[(Regular, "bot/../x", "1")][..], "leads outside"),
        (&[(Regular, "/x", "1")], "leads outside"),
        (&[(Regular, "x", "1")], "none of its folders"),
        (&[(Symlink, "bot/l", "..")], "leads outside"),
        (&[(Symlink, "bot/l", "/etc")], "leads outside"),
        (
            &[(Symlink, "bot/here", "."), (Symlink, "bot/up", "here/..")],
            "leads outside",
        ),
        (
            &[(Symlink, "bot/l", "."), (Regular, "bot/l/x", "1")],
            "none of its folders",
        ),
        (&[(Symlink, "bot/l", "a"), (Regular, "bot/l", "1")], "twice"),
        (&[(Link, "bot/l", "command")], "neither"),
        (&[(Fifo, "bot/f", "")], "neither"),
        (&[(Regular, "bot/bomb", "2000000")], "too large"),
    ] {
        let error = inspect(&forge(entries)[..], 1 << 20)
            .map(drop)
            .unwrap_err()
            .to_string();
        assert!(error.contains(cause), "{entries:?}: {error}");
    }
}
