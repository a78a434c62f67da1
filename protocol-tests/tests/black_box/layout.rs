//! The documents against the tree.

use std::fs;

use matchline_protocol_tests::{root, run};

fn files(pattern: &str) -> Vec<String> {
    run(&format!("find {pattern}")).success().lines().map(Into::into).collect()
}

#[test]
fn imports_follow_the_direction_in_the_architecture() {
    let page = fs::read_to_string(root().join("docs/architecture.md")).unwrap();
    let table = page.split("| modules | job |").nth(1).unwrap().split("\n\n").next().unwrap();
    let rows: Vec<_> = table.lines().filter_map(|row| row.split('|').nth(1)).collect();
    let row = |module: &str| {
        rows.iter()
            .position(|row| row.contains(&format!("`{module}`")))
            .unwrap_or_else(|| panic!("{module} is not listed"))
    };
    for path in files("src -name '*.rs' ! -name lib.rs ! -name main.rs") {
        let (own, source) = (path.split(['/', '.']).nth(1).unwrap(), fs::read_to_string(root().join(&path)).unwrap());
        for used in source.split("crate::").skip(1).filter_map(|rest| rest.split(|c: char| !c.is_alphanumeric()).next())
        {
            assert!(used == own || row(used) > row(own), "{path} uses {used}");
        }
    }
}

#[test]
fn every_link_in_the_documents_leads_somewhere() {
    for path in files("README.md docs -name '*.md'").iter().map(|path| root().join(path)) {
        let text = fs::read_to_string(&path).unwrap();
        for link in
            text.split("](").skip(1).filter_map(|rest| rest.split(')').next()).filter(|link| !link.starts_with("http"))
        {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            let has_heading = || {
                fs::read_to_string(&target)
                    .unwrap()
                    .to_lowercase()
                    .contains(&format!("# {}\n", anchor.replace('-', " ")))
            };
            assert!(target.exists() && (anchor.is_empty() || has_heading()), "{link} in {}", path.display());
        }
    }
}
