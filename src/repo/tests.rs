use std::os::unix::fs::{PermissionsExt, symlink};

use super::testing::Sample;
use super::*;

#[test]
fn landing_updates_the_checkout_and_keeps_other_edits() {
    let sample = Sample::with(&[
        ("a", "1"),
        ("b", "1"),
        ("was-file", "1"),
        ("was-folder/x", "1"),
        ("[x]*", "1"),
    ]);
    sample.write(&[
        ("b", "mine"),
        ("notes", "mine"),
        (".git/hooks/post-merge", "#!/bin/sh\ntouch ran"),
    ]);
    std::fs::set_permissions(
        sample.source.repo.join(".git/hooks/post-merge"),
        PermissionsExt::from_mode(0o755),
    )
    .unwrap();
    let (base, head) = sample.work(&[
        ("a", "2"),
        ("was-file", ""),
        ("was-file/y", "2"),
        ("was-folder/x", ""),
        ("was-folder", "2"),
        ("[x]*", "2"),
    ]);

    for _again_after_a_crash in 0..2 {
        assert_eq!(sample.source.land(&base, &head).unwrap(), Landing::Landed);
    }
    assert_eq!(sample.git("rev-parse main").trim(), head.0);
    assert_eq!(sample.git("status --porcelain"), " M b\n?? notes\n");
    assert_eq!(
        ["a", "b", "was-file/y", "was-folder"].map(|path| sample.read(path)),
        ["2", "mine", "2", "2"]
    );
    sample.git("fsck --strict");
}

#[test]
fn nothing_of_the_users_is_overwritten() {
    for (mine, theirs) in [
        ("a", "a"),
        (".env", ".env"),
        ("new", "new"),
        ("new", "new/x"),
        ("new/x", "new"),
        ("build/x", "build"),
        ("build/x", "build/x"),
    ] {
        let sample = Sample::with(&[("a", "1"), ("other", "1"), (".gitignore", ".env\nbuild\n")]);
        sample.write(&[(mine, "mine")]);
        let (base, head) = sample.work(&[(theirs, "theirs"), ("other", "2")]);
        let error = sample.source.land(&base, &head).expect_err(mine).to_string();
        assert!(error.contains(mine), "{error}");
        assert_eq!((sample.read(mine), sample.read("other")), ("mine".into(), "1".into()));
        assert_eq!(sample.git("rev-parse main").trim(), base.0);
    }
}

#[test]
fn a_staged_edit_and_a_linked_folder_are_in_the_way() {
    let sample = Sample::with(&[("a", "1")]);
    sample.write(&[("a", "staged")]);
    sample.git("add a");
    sample.write(&[("a", "1")]);
    symlink(&sample.source.mirror, sample.source.repo.join("link")).unwrap();
    let (base, head) = sample.work(&[("a", "2"), ("link/x", "2")]);
    let error = sample.source.land(&base, &head).unwrap_err().to_string();
    assert!(error.contains("a, link"), "{error}");
}

#[test]
fn a_landing_cut_off_among_the_files_is_finished() {
    let sample = Sample::with(&[("a", "1"), ("b", "1")]);
    let (base, head) = sample.work(&[("a", "2"), ("b", "2"), ("c", "2")]);
    sample.write(&[("a", "2"), ("c", "2")]);
    assert_eq!(sample.source.land(&base, &head).unwrap(), Landing::Landed);
    assert_eq!(sample.git("status --porcelain"), "");
}

#[test]
fn a_linked_work_tree_follows_too() {
    let sample = Sample::with(&[("a", "1")]);
    sample.git("checkout -b other");
    sample.git("worktree add ../linked main");
    let (base, head) = sample.work(&[("a", "2")]);
    sample.source.land(&base, &head).unwrap();
    assert_eq!((sample.read("../linked/a"), sample.read("a")), ("2".into(), "1".into()));
}

#[test]
fn a_moved_base_is_combined_and_conflicts_are_marked() {
    let sample = Sample::with(&[("a", "1\n"), ("b", "1\n"), ("gone", "1\n")]);
    let (base, head) =
        sample.work(&[("a", "job\n"), ("c", "job\n"), ("gone", ""), ("both", "job\n")]);
    sample.commit(&[("a", "main\n"), ("b", "main\n"), ("gone", "main\n"), ("both", "main\n")]);
    assert_eq!(sample.source.land(&base, &head).unwrap(), Landing::Overtaken);

    let tip = sample.source.refresh().unwrap();
    let combination = sample.source.combine(&base, &head, &tip).unwrap();
    assert_eq!(combination.conflicts, ["a", "both", "gone"]);
    assert_eq!(sample.source.unresolved(&tip, &combination.commit).unwrap(), ["a", "both", "gone"]);
    sample.source.save("job", &combination.commit).unwrap();
    assert_eq!(sample.git("show job:b job:c"), "main\njob\n");
}

#[test]
fn a_branch_that_holds_other_work_keeps_it() {
    let sample = Sample::with(&[("a", "1")]);
    let (base, head) = sample.work(&[("a", "2")]);
    sample.git("checkout -b nodgate/1");
    sample.commit(&[("a", "mine")]);
    assert_eq!(sample.source.open_branch("nodgate/1", &base).unwrap(), "nodgate/1-2");
    assert!(sample.source.save("nodgate/1", &head).is_err());
    assert_eq!(sample.git("show nodgate/1:a"), "mine");
}

#[test]
fn a_path_that_escapes_the_tree_is_refused() {
    let sample = Sample::with(&[("a", "1")]);
    let base = sample.source.refresh().unwrap();
    for path in [
        ".git/hooks/pre-commit",
        ".GIT/config",
        "x/.git/config",
        "../x",
        "x/../../y",
        "/etc/x",
        "x//y",
        "",
    ] {
        let change =
            Change { path: path.into(), mode: 0o100_644, content: b"x".into(), is_large: false };
        assert!(sample.source.commit(&base, &[change], "agent", "Work").is_err(), "{path}");
    }
}

#[test]
fn the_mirror_holds_no_private_work() {
    let sample = Sample::with(&[("a", "1")]);
    sample.git("checkout -b private");
    sample.commit(&[("secret", "s")]);
    sample.source.refresh().unwrap();
    let private = sample.git("rev-parse private:secret").trim().parse().unwrap();
    assert!(!sample.source.open_mirror().unwrap().odb().unwrap().exists(private));
}

#[test]
fn a_second_attempt_does_not_delete_through_a_new_link() {
    let sample = Sample::with(&[("folder/x", "1")]);
    sample.write(&[("../outside/x", "mine")]);
    let base = sample.source.refresh().unwrap();
    let changes = [("folder/x", 0, ""), ("folder", 0o120_000, "../outside")];
    let changes = changes.map(|(path, mode, content)| Change {
        is_large: false,
        path: path.into(),
        mode,
        content: content.into(),
    });
    let head = sample.source.commit(&base, &changes, "agent", "Work").unwrap();
    for _ in 0..2 {
        sample.git(&format!("update-ref refs/heads/main {base}"));
        assert_eq!(sample.source.land(&base, &head).unwrap(), Landing::Landed);
    }
    assert_eq!(
        (sample.read("../outside/x"), sample.git("status --porcelain")),
        ("mine".into(), String::new())
    );
}

#[test]
fn line_endings_follow_the_repositorys_attributes() {
    let sample = Sample::with(&[(".gitattributes", "*.bat text eol=crlf\n"), ("a.bat", "1\r\n")]);
    let (base, head) = sample.work(&[("a.bat", "2\n")]);
    sample.source.land(&base, &head).unwrap();
    assert_eq!(
        (sample.read("a.bat"), sample.git("status --porcelain")),
        ("2\r\n".into(), String::new())
    );
}

#[test]
fn a_landing_that_fails_leaves_the_files_as_they_were() {
    for lock in [".git/index.lock", ".git/refs/heads/main.lock"] {
        let sample = Sample::with(&[("a", "1")]);
        let (base, head) = sample.work(&[("a", "2"), ("b", "2")]);
        sample.write(&[(lock, "")]);
        assert!(sample.source.land(&base, &head).is_err());
        assert_eq!(sample.git("status --porcelain"), "", "{lock}");
    }
}

#[test]
fn a_sparse_checkout_and_a_private_file_stay_so() {
    let sample = Sample::with(&[("in/a", "1"), ("out/b", "1")]);
    sample.git("sparse-checkout set in");
    std::fs::set_permissions(sample.source.repo.join("in/a"), PermissionsExt::from_mode(0o600))
        .unwrap();
    let (base, head) = sample.work(&[("in/a", "2"), ("out/b", "2")]);
    sample.source.land(&base, &head).unwrap();
    assert_eq!(
        (sample.git("status --porcelain").as_str(), sample.source.repo.join("out").exists()),
        ("", false)
    );
    assert_eq!(
        sample.source.repo.join("in/a").metadata().unwrap().permissions().mode() & 0o777,
        0o600
    );
}

#[test]
fn a_file_that_a_filter_would_encrypt_is_not_committed_in_the_clear() {
    let sample = Sample::with(&[(".gitattributes", "*.key filter=crypt\n")]);
    sample.git("config filter.crypt.clean rev");
    let change =
        Change { path: "new.key".into(), mode: 0o100_644, content: b"x".into(), is_large: false };
    let error = sample
        .source
        .commit(&sample.source.refresh().unwrap(), &[change], "agent", "Work")
        .unwrap_err();
    assert!(error.to_string().contains("new.key"), "{error}");
}

#[test]
fn a_branch_called_nodgate_is_worked_around() {
    let sample = Sample::with(&[("a", "1")]);
    sample.git("branch nodgate");
    assert_eq!(
        sample.source.open_branch("nodgate/1", &sample.source.refresh().unwrap()).unwrap(),
        "nodgate-1"
    );
}

#[test]
fn a_branch_that_was_rebased_onto_rewritten_history_is_adopted() {
    let sample = Sample::with(&[("a", "1")]);
    sample.commit(&[("mistake", "1")]);
    let (base, head) = sample.work(&[("b", "1")]);
    sample.source.save("nodgate/1", &head).unwrap();
    sample.git("reset --hard HEAD~");
    sample.git(&format!("rebase --onto main {base} nodgate/1"));

    let (base, head) = sample.source.adopt("nodgate/1", &base, &head, true).unwrap().unwrap();
    assert_eq!(format!("{base}\n{head}\n"), sample.git("rev-parse main nodgate/1"));
}
