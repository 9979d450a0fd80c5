//! The links between the README and the pages of docs/.

use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;

use super::{read, root};

fn pages() -> Vec<PathBuf> {
    let entries = fs::read_dir(root().join("docs")).unwrap();
    let paths = entries.map(|entry| entry.unwrap().path());
    paths
        .filter(|path| path.extension() == Some("md".as_ref()))
        .collect()
}

/// A page without its code blocks, in which nothing is a heading or a link.
fn prose(page: &Path) -> String {
    let blocks = Regex::new(r"(?ms)^```.*?^```$").unwrap();
    blocks.replace_all(&read(page), "").into_owned()
}

/// The targets of a page's links and pictures, without those on the web.
fn targets(page: &Path) -> Vec<String> {
    let link = Regex::new(r"\]\(([^)\s]+)\)").unwrap();
    let text = prose(page);
    let all = link.captures_iter(&text).map(|found| found[1].to_owned());
    all.filter(|target| !target.starts_with("https://"))
        .collect()
}

/// The anchors that GitHub gives to a page's headings.
fn anchors(page: &Path) -> Vec<String> {
    let heading = Regex::new(r"(?m)^#+ (.*)$").unwrap();
    let punctuation = Regex::new(r"[^\w -]").unwrap();
    let mut anchors = Vec::new();
    for found in heading.captures_iter(&prose(page)) {
        let words = punctuation.replace_all(&found[1], "");
        anchors.push(words.to_lowercase().replace(' ', "-"));
    }
    anchors
}

fn leads_somewhere(page: &Path, target: &str) -> bool {
    match target.split_once('#') {
        None => page.with_file_name(target).exists(),
        Some(("", anchor)) => anchors(page).iter().any(|known| known == anchor),
        Some((file, anchor)) => {
            let other = page.with_file_name(file);
            other.is_file() && anchors(&other).iter().any(|known| known == anchor)
        }
    }
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let mut broken = Vec::new();
    for page in pages().into_iter().chain([root().join("README.md")]) {
        for target in targets(&page) {
            if !leads_somewhere(&page, &target) {
                broken.push(format!("{}: {target}", page.display()));
            }
        }
    }
    assert!(broken.is_empty(), "broken links: {broken:#?}");
}

#[test]
fn the_readme_links_to_every_page() {
    let targets = targets(&root().join("README.md"));
    let linked: Vec<PathBuf> = targets.iter().map(|target| root().join(target)).collect();
    let mut missing = pages();
    missing.retain(|page| !linked.contains(page));
    assert!(missing.is_empty(), "the README lacks {missing:#?}");
}
