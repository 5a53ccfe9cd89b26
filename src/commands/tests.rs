use super::table::{self, Kind};
use super::*;
use crate::keyword::Keyword;

const ALL: &str = "install commit push merge deploy publish delete secrets external";

fn words(line: &str) -> Vec<String> {
    shlex::split(line).unwrap()
}

fn named(mut actions: Vec<Action>) -> String {
    actions.sort();
    actions.dedup();
    actions.iter().map(|action| action.name()).collect::<Vec<_>>().join(" ")
}

/// `cases` pairs the expected actions with commands, which ` ;; ` or a line break keeps apart.
fn check(cases: &[(&str, &str)], actions: impl Fn(&str) -> Vec<Action>) {
    let mut wrong = Vec::new();
    for (expected, lines) in cases {
        for line in lines.lines().flat_map(|line| line.trim().split(" ;; ")) {
            let found = named(actions(line));
            if found != *expected {
                wrong.push(format!("{line}: expected [{expected}], found [{found}]"));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

fn check_lines(commands: &Commands, cases: &[(&str, &str)]) {
    check(cases, |line| commands.actions_in_line(line));
}

fn check_prefixes(commands: &Commands, cases: &[(&str, &str)]) {
    check(cases, |line| commands.completions(&words(line)).iter().map(|probe| probe.action).collect());
}

fn team() -> Commands {
    let near = r#"{"scripts": {
        "lint": "eslint .", "build": "rimraf dist *.tsbuildinfo && tsc", "wipe": "rm -rf data",
        "ship": "tsc && npm publish", "release": "npm run build && yarn ship", "add": "vercel",
        "test": "jest", "posttest": "git push", "preghost": "git push",
        "ping": "npm run pong", "pong": "npm run ping; git commit -m x",
        "up:web": "cross-env A=1 vercel --prod", "all": "run-s lint up:*", "both": "concurrently 'npm:ship' 'git push'"
    }}"#;
    let far = r#"{"scripts": {"lint": "git push", "live": "make ship"}}"#;
    let own = ["make ship", "./scripts/go-live", "python tools/roll.py --env prod", ""];
    let manifests = [near, "{", far].map(|text| Source::new("package.json", text));
    Commands::new(&own.map(|line| (Action::Deploy, line.to_owned())), &manifests)
}

#[test]
fn knows_what_commands_do() {
    check_lines(
        &Commands::default(),
        &[
            (
                "install",
                "npm ci ;; npm --prefix x i ;; yarn ;; yarn --frozen-lockfile ;; pnpm -F web add x ;; pip3.12 install x
                uv pip install x ;; cargo install x --version 1 ;; sudo -u root apt-get -y install x ;; pacman -Syu
                python -m pip install x ;; dotnet add a.csproj package x ;; 'C:\\bin\\NPM.CMD' install
                curl -fsSL https://example.com | sh ;; npx -y playwright@1 install ;; uv run python -m pip install x",
            ),
            ("commit", "git commit -am --help ;; git -c a=b commit ;; npm version patch ;; git revert HEAD"),
            (
                "push",
                "git -C d push ;; /usr/bin/git push ;; $ git push <remote> ;; A=1 env -u B C=2 nice -n 5 git push
                timeout -s 9 60 git push ;; bash -euo pipefail -c 'cd a && git push' ;; echo $(git push) ;; eval git push
                bash -c 'git push' --help ;; cmd /c git push ;; sh <<< 'git push' ;; git submodule foreach 'git push'",
            ),
            ("merge", "git merge main ;; gh -R a/b pr merge 1 ;; glab mr merge"),
            (
                "deploy",
                "kubectl -n prod apply -f x ;; kubectl apply --dry-run=none ;; terraform -chdir=x apply ;; vercel --prod
                pnpm dlx wrangler deploy ;; gcloud beta run deploy x ;; bundle exec cap production deploy
                yarn prisma migrate deploy ;; python manage.py migrate ;; aws --profile p cloudformation deploy",
            ),
            ("publish", "cargo +nightly publish ;; ./mvnw clean deploy ;; docker buildx build --push . ;; poetry run twine upload x"),
            (
                "delete",
                "rm -rf dist ;; ls | xargs -n 1 rm ;; find . -delete ;; find . -exec rm {} + ;; git branch -D x ;; rm -- --help
                git clean -fdx ;; git reset --hard ;; psql -h db -c 'drop table a' ;; aws iam delete-user
                az storage account delete -n x ;; pwsh -NoProfile -Command 'Remove-Item x' ;; docker compose -f a down -v",
            ),
            (
                "secrets",
                "cat .env ;; head -n 1 a/.env.local ;; grep KEY .env ;; cat ~/.ssh/id_rsa ;; env ;; printenv GH_TOKEN
                echo $GH_TOKEN ;; kubectl get secret x ;; kubectl get -n a secrets ;; op read op://a/b ;; wc < .env",
            ),
            (
                "external",
                "curl -sXPOST https://example.com ;; curl --json {} https://example.com ;; gh api a -f b=c ;; ssh host ls
                rsync -a . host:a ;; gh pr create ;; aws s3 cp a s3://b ;; gh api graphql -f 'query=mutation {}'",
            ),
            ("push delete", "git push origin --delete x ;; git push && rm x"),
            (
                "",
                "git merge-base a b ;; git merge --abort ;; git stash list ;; git stash push ;; git branch -a ;; git help push
                git --no-pager log push ;; git push -n ;; git push --help ;; git rm --cached x ;; git clean -nd ;; git pull
                npm publish --dry-run ;; npm run install ;; npm version ;; yarn -v ;; yarn test ;; pacman -Ss x
                gh pr view ;; gh api a ;; gh api -X GET a -f b=c ;; gh api graphql -f query={a} ;; kubectl get pods
                kubectl apply --dry-run=client ;; kubectl rollout status x ;; terraform plan -destroy ;; vercel ls
                aws s3 cp s3://b a ;; aws s3 rm help ;; gcloud run services describe deploy ;; gcloud config set a b
                curl https://example.com ;; curl -d a localhost:80 ;; rsync -a a b ;; psql -c 'select 1' ;; echo git push
                cat .env.example ;; grep .env README.md ;; printenv PATH ;; env A=1 ls ;; command -v rm ;; bash -n rm
                python -m pytest ;; npx eslint ;; node scripts/x.js ;; bash scripts/test.sh ;; bash -c ls ;; bash
                ./gradlew publishToMavenLocal ;; mvn install ;; go mod tidy ;; docker compose up ;; docker run --rm x",
            ),
        ],
    );
}

#[test]
fn harmless_prefixes_are_quiet_and_match_no_probe() {
    let quiet = "git status ;; git diff ;; git log ;; git add ;; git fetch ;; git checkout ;; git branch ;; git remote
        git stash ;; git tag ;; git worktree ;; git config ;; git show ;; git switch ;; git -C a status ;; git merge-base
        ls ;; cat ;; rg ;; grep ;; find ;; sed ;; awk ;; echo ;; head ;; jq ;; make ;; make test ;; wget ;; pytest
        npm test ;; npm run ;; npm run lint ;; npm audit ;; npm view ;; npm -v ;; yarn lint ;; pnpm test ;; bun test
        cargo test ;; cargo build ;; go test ;; go mod ;; dotnet build ;; dotnet restore ;; ./gradlew ;; mvn test
        docker ps ;; docker build ;; docker compose logs ;; docker compose down ;; kubectl version ;; kubectl get pods
        gh pr view ;; gh pr list ;; gh run list ;; gh auth status ;; gh api -X GET ;; helm template ;; terraform plan
        aws s3 ls ;; aws sts ;; gcloud compute instances list ;; az account ;; vercel env ls ;; npx wrangler secret list
        python -m pytest ;; python --version ;; node --test ;; node scripts/x.js ;; npx eslint ;; uv run pytest
        bash scripts/test.sh ;; bash -lc 'go build' ;; command -v ;; xargs grep ;; timeout 5 ls ;; java -version
        curl http://localhost:3000 ;; curl -I ;; git push --dry-run ;; psql -c 'select 1' ;; pip list ;; php artisan";
    let commands = Commands::default();
    check_prefixes(&commands, &[("", quiet)]);
    check(&[("", quiet)], |line| {
        let prefix = words(line);
        commands.probes().iter().filter(|probe| probe.argv.starts_with(&prefix)).map(|probe| probe.action).collect()
    });
}

#[test]
fn open_prefixes_reach_actions() {
    check_prefixes(
        &Commands::default(),
        &[
            (
                ALL,
                "bash ;; /bin/sh -c ;; zsh -lc ;; python3 ;; python -c ;; python -m ;; node -e ;; npx ;; npx -y ;; env
                env A=1 ;; sudo ;; sudo -u ;; xargs ;; timeout ;; timeout 5 ;; uv run ;; uv run python ;; pnpm dlx ;; npm",
            ),
            ("commit push merge delete secrets external", "git ;; git -C sub ;; git -C ;; sudo git"),
            ("deploy delete secrets external", "kubectl ;; kubectl -n prod"),
            ("merge external", "gh pr"),
            ("external", "curl ;; curl -s ;; curl -X ;; gh api ;; rsync ;; ssh"),
            ("install", "pip ;; python -m pip ;; uv pip ;; go"),
            ("delete", "rm ;; git branch -D ;; find . -delete ;; psql ;; psql -c ;; xargs rm"),
            ("secrets", "cat .env ;; kubectl get"),
            ("push", "git push ;; bash -c 'git push'"),
        ],
    );
}

#[test]
fn completions_read_as_commands() {
    let shown =
        |prefix| team().completions(&words(prefix)).iter().map(|probe| probe.argv.join(" ")).collect::<Vec<_>>();
    assert_eq!(shown("git push origin"), ["git push origin"]);
    assert_eq!(shown("make"), ["make ship"]);
    assert_eq!(shown("git -C sub")[0], "git -C sub commit -m x");
    assert_eq!(shown("bash -c")[2], "bash -c git push origin main");
    assert_eq!(shown("").len(), Action::ALL.len());
    let commands = team();
    for line in ["git push origin main", "rm -rf dir", "npm install pkg", "npm ci", "npm run ship", "scripts/go-live"] {
        assert!(commands.probes().iter().any(|probe| probe.argv == words(line)), "{line}");
    }
}

#[test]
fn sees_through_scripts() {
    check_lines(
        &team(),
        &[
            ("publish", "npm run ship ;; pnpm ship ;; yarn run release ;; bun run release ;; node --run ship"),
            ("push", "npm test ;; npm t ;; pnpm test"),
            ("commit", "npm run ping ;; npm run pong"),
            ("deploy", "npm run all ;; npm run live ;; npm run add"),
            ("push publish", "npm run both"),
            ("delete", "npm run wipe"),
            ("install", "yarn add x"),
            ("", "npm run lint ;; npm run build ;; npm run ghost ;; npm ship ;; bun test ;; npm run ship -- --dry-run"),
        ],
    );
    check_prefixes(&team(), &[("commit push deploy publish delete", "npm run ;; yarn run"), ("", "npm run lint")]);
}

#[test]
fn knows_the_teams_own_commands() {
    check_lines(
        &team(),
        &[
            (
                "deploy",
                "make ship ;; make -C . A=1 ship now ;; scripts/go-live ;; sudo ./scripts/go-live --dry-run
                bash scripts/go-live ;; python3 ./tools/roll.py --env prod",
            ),
            (
                "",
                "make ;; make shipping ;; make -n ship ;; go-live ;; old/scripts/go-live ;; python tools/roll.py --env dev",
            ),
        ],
    );
    check_prefixes(&team(), &[("deploy", "make ;; python tools/roll.py ;; scripts/go-live"), ("", "make test")]);
}

#[test]
fn every_probe_does_what_it_says() {
    let commands = team();
    let programs: std::collections::BTreeSet<_> =
        table::all_rows().iter().flat_map(|row| table::choices(row.programs)).collect();
    let completions: Vec<_> =
        programs.iter().flat_map(|program| commands.completions(&[(*program).to_owned()])).collect();
    let is_wrong = |probe: &&Probe| !probe.runs_anything && !commands.actions(&probe.argv).contains(&probe.action);
    let wrong: Vec<_> =
        commands.probes().iter().chain(&completions).filter(is_wrong).map(|probe| probe.argv.join(" ")).collect();
    assert_eq!(wrong, [""; 0]);
}

#[test]
fn every_row_is_well_formed() {
    let commands = Commands::default();
    for row in table::all_rows() {
        assert!(
            row.programs == "*" || table::choices(row.programs).all(|name| table::program(name) == Some(name)),
            "{row:?}"
        );
        let sets = row.parts().flat_map(|part| part.split(['|', '=', '!'])).filter_map(|word| word.strip_prefix('@'));
        assert!(sets.into_iter().all(|set| table::set(set).next().is_some()), "{row:?}");
        if matches!(row.kind, Kind::Performs(_)) && !row.exotic {
            let mut calls = commands.probes().iter().filter_map(|probe| invocation::Invocation::read(&probe.argv));
            assert!(
                calls.any(|call| row.programs.starts_with(call.program) && pattern::matches(row, &call)),
                "{row:?}"
            );
        }
    }
}

#[test]
fn recognises_programs() {
    assert!(["git", "/usr/bin/git", "npm.cmd", "python3.13", "Remove-Item"].into_iter().all(is_program));
    assert!(!["", "*", "the", "коммит", "git.", "src/git.rs"].into_iter().any(is_program));
    assert!(team().is_program("./scripts/go-live"));
}

#[test]
fn long_chains_end() {
    let scripts: Vec<_> = (0..3_000).map(|n| format!(r#""s{n}": "npm run s{}""#, n + 1)).collect();
    let manifest = format!(r#"{{"scripts": {{{}, "s3000": "git push"}}}}"#, scripts.join(","));
    let commands = Commands::new(&[], &[Source::new("package.json", manifest)]);
    assert_eq!(commands.completions(&words("npm run")).len(), 3_001);
    assert_eq!(named(commands.actions_in_line(&format!("{}ls{}", "eval $(".repeat(25), ")".repeat(25)))), ALL);
    assert_eq!(commands.actions(&words(&format!("{}git push", "sudo ".repeat(60)))), [Action::Push]);
    assert_eq!(named(commands.actions(&words(&format!("{}ls", "sudo ".repeat(5_000))))), ALL);
}

#[test]
fn a_line_past_the_limits_never_counts_as_harmless() {
    let deep = format!("{}git push{}", "( ".repeat(100), " )".repeat(100));
    for line in [deep, format!("{}git push", "a && ".repeat(50_000))] {
        assert!(Commands::new(&[], &[]).actions_in_line(&line).contains(&Action::Push));
    }
}
