//! The shape of the tree, and the documents against it.

mod imports;

use std::fs;
use std::path::Path;

use matchline_protocol_tests::{root, run};
use serde_json::Value;

fn files(pattern: &str) -> Vec<String> {
    run(&format!("find {pattern}"))
        .success()
        .lines()
        .map(Into::into)
        .collect()
}

fn workspace_packages() -> Vec<Value> {
    let metadata = run(&format!(
        "{} metadata --no-deps --format-version 1",
        env!("CARGO")
    ))
    .success();
    let metadata: Value = serde_json::from_str(&metadata).unwrap();
    metadata["packages"].as_array().unwrap().clone()
}

#[test]
fn the_top_level_has_the_required_names() {
    for file in ["Cargo.toml", "README.md"] {
        assert!(root().join(file).is_file(), "{file} is missing");
    }
    for folder in ["src", "client-adapter", "protocol-tests", "deploy"] {
        assert!(root().join(folder).is_dir(), "{folder}/ is missing");
    }
}

#[test]
fn the_server_and_the_adapter_share_two_crates_and_neither_uses_the_other() {
    let packages = workspace_packages();
    for program in ["matchline", "matchline-adapter"] {
        let package = packages
            .iter()
            .find(|package| package["name"] == program)
            .unwrap();
        let dependencies = package["dependencies"].as_array().unwrap().iter();
        let from_the_workspace: Vec<_> = dependencies
            .filter(|dependency| dependency["path"].is_string())
            .map(|dependency| &dependency["name"])
            .collect();
        assert_eq!(
            from_the_workspace,
            ["matchline-bot-process", "matchline-protocol"],
            "{program}"
        );
    }
}

/// A line for each circle of imports in a crate, with paths from the folder `base`.
fn circles_in(root_file: &Path, base: &Path) -> Vec<String> {
    let short = |file: &Path| file.strip_prefix(base).unwrap().display().to_string();
    let mut lines = Vec::new();
    for circle in imports::circles(&imports::of_crate(root_file)) {
        let mut steps = Vec::new();
        for (file, used) in &circle {
            let used: Vec<_> = used.iter().map(|file| short(file)).collect();
            steps.push(format!("{} uses {}", short(file), used.join(", ")));
        }
        lines.push(steps.join("; "));
    }
    lines
}

#[test]
fn no_source_files_import_each_other_in_a_circle() {
    let packages = workspace_packages();
    let targets = packages
        .iter()
        .flat_map(|package| package["targets"].as_array().unwrap());
    let mut root_files = Vec::new();
    for target in targets.filter(|target| target["kind"][0] != "test") {
        root_files.push(Path::new(target["src_path"].as_str().unwrap()));
    }
    assert!(root_files.contains(&root().join("src/lib.rs").as_path()));
    let circles: Vec<_> = root_files
        .iter()
        .flat_map(|file| circles_in(file, root()))
        .collect();
    assert!(
        circles.is_empty(),
        "circles of imports:\n\n{}",
        circles.join("\n\n").replace("; ", "\n")
    );
}

#[test]
fn a_circle_is_found_however_it_is_written() {
    let circles_with = |in_head: &str, in_low: &str| {
        let folder = tempfile::tempdir().unwrap();
        fs::create_dir(folder.path().join("part")).unwrap();
        for (file, source) in [
            ("lib.rs", "mod low; mod part;".to_owned()),
            (
                "part/mod.rs",
                format!("mod high; pub use high::High; pub struct Head; {in_head}"),
            ),
            (
                "part/high.rs",
                "use crate::low::Low; pub struct High(Low);".to_owned(),
            ),
            ("low.rs", format!("pub struct Low; {in_low}")),
        ] {
            fs::write(folder.path().join(file), source).unwrap();
        }
        circles_in(&folder.path().join("lib.rs"), folder.path())
    };
    for closing in [
        "use crate::part::High;",
        "use super::part::{self as renamed}; fn f(_: renamed::High) {}",
        "use crate::part::*; impl High {}",
        "fn f() { crate::part::High::new(); }",
        "fn f() { use crate::part::High; }",
        "fn f() { assert!(crate::part::High::works()); }",
        "mod inner { use super::super::part::High; }",
    ] {
        assert_eq!(
            circles_with("", closing),
            ["low.rs uses part/high.rs; part/high.rs uses low.rs"],
            "{closing}"
        );
    }
    assert_eq!(
        circles_with("fn f(_: High) {}", "use crate::part::Head;"),
        ["low.rs uses part/mod.rs; part/high.rs uses low.rs; part/mod.rs uses part/high.rs"]
    );
    for harmless in [
        "",
        "use crate::part::Head;",
        "#[cfg(test)] mod tests { use crate::part::High; }",
    ] {
        assert!(circles_with("", harmless).is_empty(), "{harmless}");
    }
}

#[test]
fn imports_follow_the_direction_in_the_architecture() {
    let page = fs::read_to_string(root().join("docs/architecture.md")).unwrap();
    let table = page
        .split("| modules | job |")
        .nth(1)
        .unwrap()
        .split("\n\n")
        .next()
        .unwrap();
    let rows: Vec<_> = table
        .lines()
        .filter_map(|row| row.split('|').nth(1))
        .collect();
    let row = |module: &str| {
        rows.iter()
            .position(|row| row.contains(&format!("`{module}`")))
            .unwrap_or_else(|| panic!("{module} is not listed"))
    };
    for path in files("src -name '*.rs' ! -name lib.rs ! -name main.rs") {
        let own = path.split(['/', '.']).nth(1).unwrap();
        let source = fs::read_to_string(root().join(&path)).unwrap();
        for after_prefix in source.split("crate::").skip(1) {
            let used = after_prefix
                .split(|c: char| !c.is_alphanumeric() && c != '_')
                .next()
                .unwrap();
            assert!(used == own || row(used) > row(own), "{path} uses {used}");
        }
    }
}

#[test]
fn every_link_in_the_documents_leads_somewhere() {
    for path in files("README.md CHANGELOG.md docs -name '*.md'")
        .iter()
        .map(|path| root().join(path))
    {
        let text = fs::read_to_string(&path).unwrap();
        for link in text
            .split("](")
            .skip(1)
            .filter_map(|rest| rest.split(')').next())
            .filter(|link| !link.starts_with("http"))
        {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() {
                path.clone()
            } else {
                path.with_file_name(file)
            };
            let has_heading = || {
                fs::read_to_string(&target)
                    .unwrap()
                    .to_lowercase()
                    .contains(&format!("# {}\n", anchor.replace('-', " ")))
            };
            assert!(
                target.exists() && (anchor.is_empty() || has_heading()),
                "{link} in {}",
                path.display()
            );
        }
    }
}
