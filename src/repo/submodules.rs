//! Brings the commits that submodules are pinned to into the mirror.
//!
//! They come from the submodules that the user has initialised. `.gitmodules` is something that an
//! agent can edit, so no address in it is ever fetched with the user's credentials.

use std::path::{Component, Path};

use anyhow::Result;
use git2::{ObjectType, Oid, Repository};

use super::Source;

impl Source {
    /// `git` is the git folder of the repository that `commit` is from, and `root` its work tree.
    pub(super) fn provide_submodules(
        &self,
        mirror: &Repository,
        git: &Path,
        root: &Path,
        commit: Oid,
    ) -> Result<()> {
        let tree = mirror.find_commit(commit)?.tree()?;
        let Some(listing) =
            tree.get_name(".gitmodules").and_then(|entry| mirror.find_blob(entry.id()).ok())
        else {
            return Ok(());
        };
        let listing = ini::Ini::load_from_str_noescape(&String::from_utf8_lossy(listing.content()))
            .unwrap_or_default();
        for (section, keys) in &listing {
            let name = section
                .and_then(|section| section.strip_prefix("submodule"))
                .map(|name| name.trim().trim_matches('"'));
            let is_plain =
                |path: &&Path| path.components().all(|part| matches!(part, Component::Normal(_)));
            let [Some(name), Some(path)] =
                [name, keys.get("path")].map(|text| text.map(Path::new).filter(is_plain))
            else {
                continue;
            };
            let Some(pinned) =
                tree.get_path(path).ok().filter(|entry| entry.kind() == Some(ObjectType::Commit))
            else {
                continue;
            };
            let places = [git.join("modules").join(name), root.join(path).join(".git")];
            let Some(theirs) = places.iter().find_map(|place| Repository::open_bare(place).ok())
            else {
                continue;
            };

            let (pinned, kept) = (pinned.id(), format!("refs/submodules/{}", pinned.id()));
            if mirror.find_reference(&kept).is_err() {
                // The base branch may have moved on since the user last updated it.
                if theirs.find_commit(pinned).is_err() {
                    super::mirror::git(
                        theirs.path(),
                        &["fetch", "--quiet", "origin", &pinned.to_string()],
                    )
                    .map_err(|cause| {
                        refusal!(
                            Unavailable,
                            "submodule-unreachable",
                            path = &path.display(),
                            cause = cause
                        )
                    })?;
                }
                self.fetch(theirs.path(), &format!("+{pinned}:{kept}"))?;
            }
            self.provide_submodules(mirror, theirs.path(), &root.join(path), pinned)?;
        }
        Ok(())
    }
}
