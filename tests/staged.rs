//! `check --staged` judges exactly what a commit would hold.
#![allow(clippy::disallowed_methods, clippy::unwrap_used)]

mod common;

use std::fs;

use common::{Outcome, Repository};

const PROFILE: &str = ".claude/agents/writer.md";
const CLEAN: &str = "---\nname: writer\ndescription: Writes docs.\n---\nWork.\n";
const PINNED: &str = "---\nname: writer\ndescription: Writes docs.\nmodel: opus\n---\nWork.\n";
const FILES: [(&str, &str); 3] =
    [(PROFILE, CLEAN), ("AGENTS.md", "Read [the guide](docs/guide.md#setup).\n"), ("docs/guide.md", "# Setup\n")];
const NOTHING: [&str; 0] = [];

fn committed() -> Repository {
    let repository = Repository::new(&FILES);
    repository.commit();
    repository
}

fn staged_in(repository: &Repository, folder: &str) -> Vec<String> {
    let mut command = repository.rolelint();
    Outcome::of(command.current_dir(repository.path().join(folder)).args(["--staged", "--format", "json"])).rules()
}

fn staged(repository: &Repository) -> Vec<String> {
    staged_in(repository, "")
}

#[test]
fn only_the_staged_part_of_a_file_counts() {
    let repository = committed();
    repository.write(PROFILE, PINNED);
    assert_eq!(staged(&repository), NOTHING);
    repository.git(&["add", PROFILE]);
    repository.write(PROFILE, CLEAN);
    assert_eq!(staged(&repository), ["pinned-model"]);
    fs::remove_file(repository.path().join(PROFILE)).unwrap();
    assert_eq!(staged(&repository), ["pinned-model"]);
}

#[test]
fn references_are_resolved_in_the_index() {
    let repository = committed();
    repository.write("docs/guide.md", "# Start\n");
    assert_eq!(staged(&repository), NOTHING);
    repository.git(&["add", "docs"]);
    assert_eq!(staged(&repository), ["broken-reference"]);
    repository.write("docs/guide.md", "# Setup\n");
    repository.git(&["rm", "-qf", "--cached", "docs/guide.md"]);
    assert_eq!(staged(&repository), ["broken-reference"]);
}

#[test]
fn an_intent_to_add_is_not_committed() {
    let repository = committed();
    repository.write(".claude/agents/new.md", PINNED);
    repository.write("docs/new.md", "New\n");
    repository.write("AGENTS.md", "Read [this](docs/new.md).\n");
    repository.git(&["add", "AGENTS.md"]);
    repository.git(&["add", "-N", "."]);
    assert_eq!(staged(&repository), ["broken-reference"]);
}

#[test]
fn the_policy_and_the_baseline_come_from_the_index_too() {
    let repository = Repository::new(&[(PROFILE, PINNED)]);
    repository.commit();
    repository.run(&["baseline"]);
    repository.write("rolelint.toml", "rules.pins = 'off'\n");
    assert_eq!(staged(&repository), ["pinned-model"]);
    repository.git(&["add", ".rolelint"]);
    assert_eq!(staged(&repository), NOTHING);
}

#[test]
fn it_works_before_the_first_commit() {
    let repository = Repository::new(&[(PROFILE, PINNED)]);
    let empty = repository.run(&["--staged"]);
    assert!(empty.code == 2 && empty.stderr.contains("`git add` them"), "{}", empty.stderr);
    repository.git(&["add", "."]);
    assert_eq!(staged(&repository), ["pinned-model"]);
}

#[test]
fn every_layout_of_the_index_reads_the_same() {
    let layouts: [&[&str]; 4] = [
        &["update-index", "--split-index"],
        &["update-index", "--index-version", "4"],
        &["config", "feature.manyFiles", "true"],
        &["gc", "-q"],
    ];
    for layout in layouts {
        let repository = committed();
        repository.git(layout);
        repository.write(PROFILE, PINNED);
        repository.git(&["add", PROFILE]);
        repository.git(&["rm", "-q", "docs/guide.md"]);
        assert_eq!(staged(&repository), ["pinned-model", "broken-reference"], "{layout:?}");
    }
}

#[test]
fn a_repository_may_use_sha_256() {
    let repository = Repository::new(&[("inner/.claude/agents/writer.md", PINNED)]);
    repository.git(&["init", "-q", "--object-format=sha256", "inner"]);
    repository.git(&["-C", "inner", "add", "."]);
    assert_eq!(staged_in(&repository, "inner"), ["pinned-model"]);
}

#[test]
fn a_sparse_checkout_still_commits_every_file() {
    for index in ["--sparse-index", "--no-sparse-index"] {
        let repository = committed();
        repository.write(PROFILE, PINNED);
        repository.commit();
        repository.git(&["sparse-checkout", "set", index, "elsewhere"]);
        assert!(!repository.path().join("docs").exists());
        assert_eq!(staged(&repository), ["pinned-model"], "{index}");
    }
}

#[test]
fn clones_that_lack_history_or_files_pass() {
    let repository = committed();
    repository.commit();
    repository.git(&["config", "uploadpack.allowFilter", "true"]);
    let origin = format!("file://{}", repository.path().display());
    let kinds: [&[&str]; 3] = [&["--depth=1"], &["--filter=blob:none", "--sparse"], &["--reference", "."]];
    for (at, kind) in kinds.into_iter().enumerate() {
        let clone = format!("clone{at}");
        repository.git(&[&["clone", "-q", &origin, &clone], kind].concat());
        assert_eq!(staged_in(&repository, &clone), NOTHING, "{kind:?}");
    }
}

#[test]
fn a_linked_work_tree_has_its_own_index() {
    let repository = committed();
    repository.git(&["worktree", "add", "-q", "linked"]);
    repository.write(&format!("linked/{PROFILE}"), PINNED);
    repository.git(&["-C", "linked", "add", "."]);
    assert_eq!(staged_in(&repository, "linked/docs"), ["pinned-model"]);
    assert_eq!(staged(&repository), NOTHING);
}

#[test]
fn the_root_may_lie_below_the_top_of_the_checkout() {
    let repository = committed();
    repository.write("app/rolelint.toml", "");
    repository.write(&format!("app/{PROFILE}"), PINNED);
    repository.git(&["add", "."]);
    assert_eq!(staged(&repository), NOTHING);
    let outcome = repository.run(&["--staged", "--format", "json", "app"]);
    assert_eq!(outcome.json()["findings"][0]["path"], PROFILE);
}

#[test]
fn a_link_into_a_submodule_is_not_broken() {
    let repository = committed();
    let commit = repository.git(&["rev-parse", "HEAD"]);
    repository.write("AGENTS.md", "Read [this](vendor/lib/README.md).\n");
    repository.git(&["add", "."]);
    repository.git(&["update-index", "--add", "--cacheinfo", &format!("160000,{commit},vendor/lib")]);
    assert_eq!(staged(&repository), NOTHING);
}

#[test]
fn what_cannot_be_judged_is_refused() {
    let repository = committed();
    repository.git(&["rm", "-q", "docs/guide.md"]);
    let deleted = repository.run(&["--staged", "docs/guide.md"]);
    assert!(deleted.code == 2 && deleted.stderr.contains("leave the paths out"), "{}", deleted.stderr);

    repository.write(PROFILE, PINNED);
    repository.git(&["stash", "-q"]);
    repository.write(PROFILE, PINNED.replace("opus", "haiku"));
    repository.commit();
    repository.command("git").args(["stash", "pop"]).output().unwrap();
    let conflicted = repository.run(&["--staged"]);
    assert!(conflicted.code == 2 && conflicted.stderr.contains("merge conflict"), "{}", conflicted.stderr);

    repository.write(".git/index", "not an index, though it is long enough to have a checksum");
    assert_eq!(repository.run(&["--staged"]).code, 2);
    fs::remove_dir_all(repository.path().join(".git")).unwrap();
    assert_eq!(repository.run(&["--staged"]).code, 2);
}

#[cfg(unix)]
mod unix {
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;

    fn install_hook(repository: &Repository, before: &str, arguments: &str) {
        let program = env!("CARGO_BIN_EXE_rolelint");
        repository.write(".git/hooks/pre-commit", format!("#!/bin/sh\n{before}\nexec '{program}' {arguments}\n"));
        fs::set_permissions(repository.path().join(".git/hooks/pre-commit"), fs::Permissions::from_mode(0o755))
            .unwrap();
        repository.git(&["config", "user.name", "test"]);
        repository.git(&["config", "user.email", "test@example.invalid"]);
    }

    /// What the hook says if it blocks the commit.
    fn blocked(repository: &Repository, folder: &str, arguments: &[&str]) -> Option<String> {
        let commit = ["-C", folder, "commit", "-q", "--no-gpg-sign", "--allow-empty", "-m", "Change"];
        let outcome = Outcome::of(repository.command("git").args(commit).args(arguments));
        (outcome.code != 0).then_some(outcome.stderr)
    }

    #[test]
    fn a_hook_sees_the_index_that_git_makes_for_the_commit() {
        for (folder, layout) in [(".", "--no-split-index"), (".", "--split-index"), ("linked", "--no-split-index")] {
            let repository = committed();
            repository.git(&["worktree", "add", "-q", "linked"]);
            repository.git(&["update-index", layout]);
            install_hook(&repository, "cd docs", "check --staged");
            repository.write(&format!("{folder}/{PROFILE}"), PINNED);
            assert_eq!(blocked(&repository, folder, &[]), None);
            for arguments in [["-a"], [PROFILE]] {
                assert!(blocked(&repository, folder, &arguments).unwrap().contains("pinned-model"));
            }
            repository.git(&["-C", folder, "add", PROFILE]);
            assert_eq!(blocked(&repository, folder, &["AGENTS.md"]), None);
        }
    }

    #[test]
    fn a_hook_in_a_linked_work_tree_finds_the_changes_below_the_root() {
        let card = "---\nid: T-1\nstatus: IN_PROGRESS\nexecutor: writer\npaths: [docs/**]\n---\n# Docs\n";
        let files = [("app/rolelint.toml", ""), ("app/.claude/agents/writer.md", CLEAN), ("app/tasks/T-1.md", card)];
        let repository = Repository::new(&files);
        repository.commit();
        repository.git(&["worktree", "add", "-q", "linked"]);
        repository.write("linked/app/docs/new.md", "New\n");
        let mut command = repository.rolelint();
        command.current_dir(repository.path().join("linked/app")).args(["--card", "T-1", "--format", "json"]);
        let outcome = Outcome::of(command.env("GIT_DIR", repository.path().join(".git/worktrees/linked")));
        assert_eq!(outcome.rules(), NOTHING);
    }

    #[test]
    fn staged_links_are_followed_in_the_index() {
        let repository = Repository::new(&[("team/writer.md", PINNED), (".claude/settings.json", "{}")]);
        symlink("../team", repository.path().join(".claude/agents")).unwrap();
        repository.git(&["add", "."]);
        repository.write("team/writer.md", CLEAN);
        let outcome = repository.run(&["--staged", "--format", "json"]);
        assert_eq!(outcome.rules(), ["pinned-model"]);
        assert_eq!(outcome.json()["findings"][0]["path"], "team/writer.md");
    }
}
