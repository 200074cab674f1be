//! An artifact's pages: compares them with what the results give, or writes them.
//!
//! A later release may word a page differently, and the artifact must still verify with it. So a page that is as its
//! manifest says, but not as this release would write it, is disclosed and is no difference.

use std::collections::BTreeMap;
use std::path::Path;

use super::audit::Findings;
use super::{listed_inputs, open, report};
use crate::envelope::hash_text;
use crate::error::{Result, counted, shown};
use crate::model::disclosure::PAGES;
use crate::stage::Workspace;
use crate::view::artifact::{CHECK_SCRIPT, END_OF_README, README_TITLES, Study};
use crate::workspace::changes::unified_diff;
use crate::workspace::files::Files;
use crate::workspace::manifest::{self, Manifest, THIS_RELEASE};
use crate::workspace::text;

pub const README: &str = "README.md";
pub const RESULTS: &str = "RESULTS.md";
const REPORT: &str = "report.html";
const SCRIPT: &str = "check.py";

/// A page as this release writes it.
struct Page {
    name: &'static str,
    content: String,
}

/// A page as it lies in the artifact.
struct StoredPage {
    generated: String,
    /// What the author wrote below the generated part of the README.
    own_text: String,
}

/// Compares the pages that are there. It finds nothing in a workspace that is no artifact.
pub fn compare(workspace: &Workspace, study: &Study) -> Result<Findings> {
    let folder = &workspace.config.folder;
    let mut findings = Findings::default();
    let Some(manifest) = Manifest::load(folder)? else {
        if looks_like_an_artifact(folder) {
            let text = format!(
                "the artifact's pages are not checked, as it has no {}; an export of it has pages that are",
                manifest::FILE_NAME
            );
            findings.did_not_check(PAGES, &text);
        }
        return Ok(findings);
    };
    let pages = render(workspace, study, &manifest.release)?;
    let mut as_derived = Vec::new();
    for page in &pages {
        let Some(stored) = read(folder, page.name)? else {
            continue;
        };
        if stored.generated == text::normalized(&page.content) {
            as_derived.push(page.name);
        } else {
            judge_difference(folder, &manifest, page, &stored, &mut findings);
        }
        if !stored.own_text.is_empty() {
            let lines = counted(stored.own_text.lines().count(), "line");
            let text =
                format!("{README}: the author's own text at its end ({lines}) is not checked");
            findings.did_not_check("readme", &text);
        }
    }
    if folder.join(REPORT).exists() && !pages.iter().any(|page| page.name == REPORT) {
        let text = format!("{REPORT} is not checked until `relo run` has written the stages");
        findings.did_not_check(PAGES, &text);
    }
    if !as_derived.is_empty() {
        let names = as_derived.join(", ");
        findings
            .checked
            .push(format!("the artifact's pages against the results: {names}"));
    }
    Ok(findings)
}

/// Compares a report that lies in a workspace without a manifest, as it would if someone had taken an artifact's
/// manifest away. Most often it is only an older report, so this is disclosed and is no difference.
pub fn compare_loose_report(workspace: &Workspace) -> Result<Findings> {
    let folder = &workspace.config.folder;
    let mut findings = Findings::default();
    if Manifest::load(folder)?.is_none()
        && let Some(stored) = read(folder, REPORT)?
    {
        let names = open::projects(workspace, &[])?.names;
        let page = report_page(workspace, &names).ok();
        if page.is_none_or(|page| text::normalized(&page) != stored.generated) {
            let text =
                format!("{REPORT} is not the page that `relo report` makes of these results");
            findings.did_not_check(PAGES, &text);
        }
    }
    Ok(findings)
}

/// What `verify` says of the pages when it derives only some of the projects that they show.
pub fn passed_over(workspace: &Workspace) -> Result<Findings> {
    let mut findings = Findings::default();
    let folder = &workspace.config.folder;
    if Manifest::load(folder)?.is_some() || looks_like_an_artifact(folder) {
        let text = "the artifact's pages are checked only by `relo verify` of all projects";
        findings.did_not_check(PAGES, text);
    }
    Ok(findings)
}

/// Writes an artifact's pages, and returns how many files changed. A folder without a manifest is left as it is.
pub fn update(workspace: &Workspace, study: &Study) -> Result<usize> {
    let folder = &workspace.config.folder;
    let Some(old) = Manifest::load(folder)? else {
        return Ok(0);
    };
    let mut changed_files = 0;
    let mut hashes = BTreeMap::new();
    for page in render(workspace, study, THIS_RELEASE)? {
        let generated = text::normalized(&page.content);
        hashes.insert(page.name.to_owned(), hash_text(&generated));
        let mut content = page.content;
        match read(folder, page.name)? {
            Some(stored) if stored.generated == generated => continue,
            Some(stored) if !stored.own_text.is_empty() => {
                content += &format!("\n{}\n", stored.own_text);
            }
            _ => {}
        }
        text::write(&folder.join(page.name), &content)?;
        changed_files += 1;
    }
    let mut manifest = Manifest::new(old.disclosures.clone());
    manifest.pages = hashes;
    if manifest != old {
        manifest.store(folder)?;
        changed_files += 1;
    }
    Ok(changed_files)
}

fn judge_difference(
    folder: &Path,
    manifest: &Manifest,
    page: &Page,
    stored: &StoredPage,
    findings: &mut Findings,
) {
    let derived = text::normalized(&page.content);
    let is_as_written = manifest.pages.get(page.name) == Some(&hash_text(&stored.generated));
    let without_figures = |page: &str| page.replace(|letter: char| letter.is_ascii_digit(), "");
    let has_other_figures = manifest.release == THIS_RELEASE
        && without_figures(&stored.generated) == without_figures(&derived);
    if is_as_written && !has_other_figures {
        let text = format!(
            "{} is not checked: it differs from what this program makes of the results, and its manifest says that release {} wrote it so",
            page.name, manifest.release
        );
        findings.did_not_check(PAGES, &text);
        return;
    }
    let path = shown(&folder.join(page.name));
    if page.name == REPORT {
        // Its lines are too long for a diff to be of use.
        findings.differences.push(format!(
            "{path}: it is not the page that these results give\n"
        ));
    } else {
        let stored = format!("{}\n", stored.generated);
        findings
            .differences
            .extend(unified_diff(&path, &stored, &(derived + "\n")));
    }
}

fn render(workspace: &Workspace, study: &Study, release: &str) -> Result<Vec<Page>> {
    let folder = &workspace.config.folder;
    let page = |name, content| Page { name, content };
    let mut pages = vec![
        page(README, study.readme(release)),
        page(RESULTS, study.all_results()),
    ];
    // A study without its inputs comes with neither of the other two, but a reader may have added them.
    let is_wanted = |name: &str| !study.is_answers_only || folder.join(name).exists();
    let names: Vec<String> = study.results.projects.keys().cloned().collect();
    let is_never_run =
        |name: &String| listed_inputs::is_never_run(&Files::new(workspace.root.join(name)));
    if is_wanted(REPORT) && !names.iter().any(is_never_run) {
        pages.push(page(REPORT, report_page(workspace, &names)?));
    }
    if is_wanted(SCRIPT) {
        pages.push(page(SCRIPT, CHECK_SCRIPT.to_owned()));
    }
    Ok(pages)
}

fn report_page(workspace: &Workspace, names: &[String]) -> Result<String> {
    let mut for_report = open::again(workspace)?;
    for_report.scoring.by = report::BREAKDOWNS.map(str::to_owned).into();
    report::html(&for_report, names, &open::replaying(&for_report))
}

/// A README without its closing line counts as the author's own, so that an update keeps all of it.
fn read(folder: &Path, name: &str) -> Result<Option<StoredPage>> {
    let Some(content) = text::read(&folder.join(name))? else {
        return Ok(None);
    };
    let content = text::normalized(&content);
    let end = if name == README {
        let start = content.find(END_OF_README);
        start.map_or(0, |start| start + END_OF_README.len())
    } else {
        content.len()
    };
    Ok(Some(StoredPage {
        generated: content[..end].to_owned(),
        own_text: content[end..].trim_start_matches('\n').to_owned(),
    }))
}

fn looks_like_an_artifact(folder: &Path) -> bool {
    // Any other README is not ours to read, so it need not even be text.
    let readme = text::read(&folder.join(README)).ok().flatten();
    let readme = readme.unwrap_or_default();
    let has_title = README_TITLES.iter().any(|title| readme.starts_with(title));
    has_title || folder.join(RESULTS).exists()
}
