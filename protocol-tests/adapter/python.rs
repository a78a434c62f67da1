//! The Python adapter against the full one. Most tests of an adapter run on both.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::symlink;

use matchline_protocol_tests::{
    AdapterKind, BotFolder, Browser, Server, assert_fits, eventually, root, run, script, versions,
};

fn flags_in_help(kind: AdapterKind) -> BTreeSet<String> {
    let help = run(&format!("{} --help", kind.program())).success();
    let words = help.split(|c: char| !c.is_ascii_alphanumeric() && c != '-');
    let flags = words.filter(|word| word.starts_with("--") && word.len() > 2);
    flags.map(Into::into).collect()
}

#[test]
fn every_flag_of_the_full_adapter_works_or_leads_to_it() {
    let [full, python] = [AdapterKind::Full, AdapterKind::Python].map(flags_in_help);
    assert!(python.is_subset(&full) && python.len() > 20, "{python:?}");
    for flag in full.difference(&python) {
        let told = run(&format!(
            "{} pentago {flag} 1",
            AdapterKind::Python.program()
        ));
        assert_fits(
            &told.failure(2),
            &format!("*{flag} needs the full adapter*"),
        );
    }
}

#[test]
fn even_a_private_server_offers_it_with_no_step_by_the_organiser() {
    let server = Server::start("--private");
    let offered = Browser::visitor(&server).get("/downloads/matchline-adapter.py");
    let source = fs::read_to_string(root().join("python-adapter/matchline-adapter.py"));
    assert!(offered.text() == source.unwrap());
}

#[test]
fn both_adapters_hand_in_the_same_archive() {
    let ignored = "*.log\n!kept.log\n/top\nout/\ndocs/**/old?\n\\#x\n# y\n[a-c].bin \n";
    let folder = BotFolder::new(&[(".gitignore", ignored), ("sub/.gitignore", "!a.log\n")]);
    let long_name = format!("sub/{}", "é".repeat(100));
    for file in [
        "a.log",
        "kept.log",
        "sub/a.log",
        "sub/b.log",
        "top",
        "sub/top",
        "out/x",
        "sub/out",
        "docs/old1",
        "docs/a/b/old2",
        "docs/old12",
        "#x",
        "# y",
        "b.bin",
        "d.bin",
        "venv/pyvenv.cfg",
        "__pycache__/x",
        "matchline-adapter.py",
        &long_name,
    ] {
        folder.write(file, file);
    }
    script(&folder.path("main.sh"), "#!/bin/sh\n");
    symlink("../d.bin", folder.path("sub/link")).unwrap();

    let mut server = Server::start("--slots 0");
    for (name, kind) in [("ann", AdapterKind::Full), ("bob", AdapterKind::Python)] {
        server.adapter_kind = kind;
        let mut adapter =
            folder.begin_submitting(&server, &format!("pentago --name {name} --build true"));
        adapter.stderr.until("Version 1 is stored*");
    }
    eventually("both are listed", || versions(&server).len() == 2);
    let versions = versions(&server);
    assert_eq!(versions[0]["sha256"], versions[1]["sha256"]);
    assert!(versions[0]["sha256"].is_string());
}

#[test]
fn both_adapters_write_the_same_match_file() {
    let [full, python] = [AdapterKind::Full, AdapterKind::Python].map(|kind| {
        let server = Server::start("").using(kind);
        let copy = server.path("copy");
        let bot = format!("read first; cp $MATCHLINE_MATCH {}", copy.display());
        let arguments = format!("pentago --name ann --vs house --rotate -- sh -c '{bot}'");
        server.adapter(&arguments).finish().success();
        let mut file: serde_json::Value = serde_json::from_slice(&fs::read(copy).unwrap()).unwrap();
        // It depends on the round trip.
        assert!(file["settings"]["delay"].take().is_string());
        file
    });
    assert_eq!(full, python);
    assert_eq!(full["players"][0], "ann");
}
